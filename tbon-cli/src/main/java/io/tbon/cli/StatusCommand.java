package io.tbon.cli;

import io.tbon.Member;
import io.tbon.bootstrap.Status;
import io.tbon.job.JobSummary;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** {@code tbon status}: an instance's brokers and running jobs. */
final class StatusCommand implements Subcommand {
    private static final String ROW = "%6s %6s  %-12s %8s  %s\n";

    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax("status [--json]", "Shows a running instance's brokers and jobs."))
                .flag("json", "Print JSON")
                .example("tbon start --size 4 --fanout 2 -- tbon status");
    }

    @Override
    public int run(Arguments arguments) {
        Status status = ClientOptions.client(arguments).status();
        Console.print(arguments.has("json") ? json(status) : table(status));
        return 0;
    }

    private static String table(Status status) {
        StringBuilder text = new StringBuilder(ROW.formatted("BROKER", "PARENT", "STATE", "PID", "HOST"));
        for (Member broker : status.brokers()) {
            String parent = broker.parent() < 0 ? "-" : Integer.toString(broker.parent());
            text.append(ROW.formatted(broker.broker(), parent, state(broker), broker.pid(), broker.host()));
        }
        if (!status.jobs().isEmpty()) {
            text.append('\n').append(ROW.formatted("JOB", "RANKS", "BROKERS", "AGE", "COMMAND"));
        }
        for (JobSummary job : status.jobs()) {
            String age = job.age().toSeconds() + "s";
            text.append(ROW.formatted(job.id(), job.ranks(), job.brokers(), age, Console.oneLine(job.command())));
        }
        return text.toString();
    }

    private static String json(Status status) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(
                "brokers", status.brokers().stream().map(StatusCommand::fields).toList());
        fields.put("jobs", status.jobs().stream().map(StatusCommand::fields).toList());
        return Console.json(fields);
    }

    private static Map<String, Object> fields(Member broker) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("broker", broker.broker());
        fields.put("parent", broker.parent() < 0 ? null : broker.parent());
        fields.put("state", state(broker));
        fields.put("host", broker.host());
        fields.put("pid", broker.pid());
        return fields;
    }

    private static String state(Member broker) {
        return broker.state().name().toLowerCase(Locale.ROOT);
    }

    private static Map<String, Object> fields(JobSummary job) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", job.id());
        fields.put("ranks", job.ranks());
        fields.put("brokers", job.brokers().toString());
        fields.put("age", Values.seconds(job.age()));
        fields.put("command", job.command());
        return fields;
    }
}
