package io.tbon.cli;

import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** {@code tbon jobs}: an instance's running and recent jobs. */
final class JobsCommand implements ClientCommand {
    private static final String ROW = "%12s  %-7s %4s %6s  %-10s %-20s  %s\n";

    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax("jobs [--json]", "Lists an instance's running and recent jobs."))
                .flag("json", "Print JSON")
                .example("tbon jobs");
    }

    @Override
    public int run(Arguments arguments) {
        List<JobRecord> jobs = ClientOptions.client(arguments).history();
        arguments
                .caller()
                .print(
                        arguments.has("json")
                                ? Console.json(Map.of(
                                        "jobs",
                                        jobs.stream().map(JobsCommand::fields).toList()))
                                : table(jobs));
        return 0;
    }

    private static String table(List<JobRecord> jobs) {
        StringBuilder text =
                new StringBuilder(ROW.formatted("JOB", "STATE", "EXIT", "RANKS", "BROKERS", "LAUNCHED", "COMMAND"));
        for (JobRecord job : jobs) {
            text.append(ROW.formatted(
                    job.id(),
                    state(job),
                    job.result()
                            .map(result -> Integer.toString(result.exitCode()))
                            .orElse("-"),
                    job.ranks(),
                    job.brokers(),
                    job.launched().truncatedTo(ChronoUnit.SECONDS),
                    Console.oneLine(job.command())));
        }
        return text.toString();
    }

    private static Map<String, Object> fields(JobRecord job) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", job.id());
        fields.put("state", state(job));
        fields.put("exit_code", job.result().map(JobResult::exitCode).orElse(null));
        fields.put("cause", job.result().map(JobResult::cause).orElse(null));
        fields.put("command", job.command());
        fields.put("ranks", job.ranks());
        fields.put("brokers", job.brokers().toString());
        fields.put("detached", job.detached());
        fields.put("launched", job.launched().getEpochSecond());
        return fields;
    }

    private static String state(JobRecord job) {
        return job.result().isPresent() ? "ended" : "running";
    }
}
