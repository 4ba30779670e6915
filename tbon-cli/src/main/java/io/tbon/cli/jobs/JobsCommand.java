package io.tbon.cli.jobs;

import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.InstanceException;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Silence;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.InstanceQueries;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** {@code tbon jobs}: an instance's running and recent jobs. */
public final class JobsCommand implements ClientCommand {
    private static final String ROW = "%8s  %-7s %4s %6s  %-10s %-20s %8s  %-12s %s\n";

    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("jobs [OPTION...]", "Lists an instance's queued, running and recent jobs."))
                .flag("json", "Print JSON")
                .value("state", "queued|running|ended", "Only jobs in this state; may be repeated")
                .value("name", "TEXT", "Only jobs of this name")
                .flag("failed", "Only jobs that ended with another code than 0")
                .value("since", "D", "Leave out jobs that ended longer ago than this")
                .value("last", "N", "The most ended jobs to list (default: " + JobFilter.RECENT.last() + ")")
                .flag("all", "List every ended job that the table has")
                .example("tbon jobs")
                .example("tbon jobs --failed --since 12h");
    }

    @Override
    public int run(Arguments arguments) {
        List<JobRecord> jobs = known(arguments.caller(), ClientOptions.lookingClient(arguments), filter(arguments));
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

    private static List<JobRecord> known(Caller caller, InstanceClient client, JobFilter filter) {
        CompletableFuture<Boolean> rootAnswers = Silence.answers(client, 0).exceptionally(lost -> false);
        try {
            return client.history(filter);
        } catch (InstanceException e) {
            if (rootAnswers.join()) {
                throw e;
            }
            List<JobRecord> led = InstanceQueries.led(client);
            caller.complain(e.getMessage() + "; these are only the jobs that the hosts within reach lead");
            return led.stream().filter(filter::matches).toList();
        }
    }

    private static JobFilter filter(Arguments arguments) {
        JobFilter filter = JobFilter.RECENT.withLast(
                arguments.integer("last", 0, arguments.has("all") ? Integer.MAX_VALUE : JobFilter.RECENT.last()));
        if (arguments.has("state")) {
            filter = filter.withStates(
                    arguments.choices("state", JobRecord.State.values()).toArray(JobRecord.State[]::new));
        }
        if (arguments.has("since")) {
            filter = filter.withSince(Instant.now().minus(arguments.duration("since")));
        }
        filter = arguments.has("failed") ? filter.onlyFailed() : filter;
        return arguments.has("name") ? filter.withName(arguments.text("name")) : filter;
    }

    private static String table(List<JobRecord> jobs) {
        StringBuilder text = new StringBuilder(
                ROW.formatted("JOB", "STATE", "EXIT", "RANKS", "BROKERS", "LAUNCHED", "TIME", "NAME", "COMMAND"));
        for (JobRecord job : jobs) {
            text.append(ROW.formatted(
                    job.id(),
                    state(job),
                    job.result()
                            .map(result -> Integer.toString(result.exitCode()))
                            .orElse("-"),
                    job.ranks(),
                    job.brokers().isEmpty() ? "-" : job.brokers(),
                    job.launched().truncatedTo(ChronoUnit.SECONDS),
                    job.started()
                            .map(start -> Duration.between(start, job.ended().orElseGet(Instant::now))
                                            .toSeconds() + "s")
                            .orElse("-"),
                    job.name().isEmpty() ? "-" : Console.oneLine(job.name()),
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
        fields.put("name", job.name().isEmpty() ? null : job.name());
        fields.put("started", job.started().map(JobsCommand::seconds).orElse(null));
        fields.put("ended", job.ended().map(JobsCommand::seconds).orElse(null));
        return fields;
    }

    private static String state(JobRecord job) {
        return job.state().name().toLowerCase(Locale.ROOT);
    }

    private static BigDecimal seconds(Instant time) {
        return BigDecimal.valueOf(time.toEpochMilli(), 3);
    }
}
