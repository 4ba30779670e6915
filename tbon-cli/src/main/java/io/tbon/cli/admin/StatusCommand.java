package io.tbon.cli.admin;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.bootstrap.Status;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Silence;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.JobSummary;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** {@code tbon status}: an instance's brokers and running jobs. */
public final class StatusCommand implements ClientCommand {
    private static final String ROW = "%6s %6s  %-12s %8s  %s\n";
    private static final String FOLDED_ROW = "%13s %7s  %-12s %-24s %13s%s\n";

    /** A larger table shows each run of brokers in one state as one row. */
    private static final int MOST_UNFOLDED = 100;

    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("status [--json] [--all]", "Shows a running instance's brokers and jobs."))
                .flag("json", "Print JSON")
                .flag("all", "Give each broker a row, even of more than " + MOST_UNFOLDED)
                .example("tbon start --size 4 --fanout 2 -- tbon status");
    }

    @Override
    public int run(Arguments arguments) {
        Status status = ClientOptions.lookingClient(arguments).status();
        arguments.caller().print(arguments.has("json") ? json(status) : table(status, arguments.has("all")));
        if (status.responding().contains(0)) {
            Silence.name(
                    arguments.caller(),
                    status.brokers().stream()
                            .filter(broker -> isSilent(status, broker))
                            .map(Member::host));
        } else {
            String root = status.brokers().get(0).host();
            arguments.caller().complain("no answer from " + root + ", the root, so hosts beyond it cannot be asked");
        }
        return 0;
    }

    static String table(Status status, boolean all) {
        BrokerShares shares = new BrokerShares(status.hosts());
        StringBuilder text = new StringBuilder();
        if (all || status.brokers().size() <= MOST_UNFOLDED) {
            int width = status.brokers().stream()
                    .mapToInt(broker -> broker.host().length())
                    .reduce(4, Math::max);
            String row = ROW.replace("%s\n", "%-" + width + "s%s");
            text.append(row.formatted("BROKER", "PARENT", "STATE", "PID", "HOST", BrokerShares.HEADER))
                    .append('\n');
            for (Member broker : status.brokers()) {
                String parent = broker.parent() < 0 ? "-" : Integer.toString(broker.parent());
                String pid = broker.pid() == 0 ? "-" : Long.toString(broker.pid());
                String more = shares.cells(broker.broker()) + shares.drain(broker.broker());
                text.append(row.formatted(broker.broker(), parent, shownState(status, broker), pid, broker.host(), more)
                                .stripTrailing())
                        .append('\n');
            }
        } else {
            appendFolded(text, status, shares);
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

    private static void appendFolded(StringBuilder text, Status status, BrokerShares shares) {
        List<Member> brokers = status.brokers();
        text.append(FOLDED_ROW.formatted("BROKERS", "COUNT", "STATE", "HOSTS", "SLOTS", ""));
        for (int start = 0, end = 1; start < brokers.size(); start = end++) {
            Member first = brokers.get(start);
            String state = shownState(status, first);
            String drain = shares.drain(first.broker());
            while (end < brokers.size()
                    && shownState(status, brokers.get(end)).equals(state)
                    && shares.drain(brokers.get(end).broker()).equals(drain)) {
                end++;
            }
            Member last = brokers.get(end - 1);
            String hosts = first.host().equals(last.host()) ? first.host() : first.host() + " to " + last.host();
            BrokerSet run = BrokerSet.range(first.broker(), last.broker() + 1);
            String slots = IntStream.of(run.toArray()).map(shares::freeSlots).sum() + "/"
                    + IntStream.of(run.toArray()).map(shares::slots).sum();
            text.append(FOLDED_ROW.formatted(run, end - start, state, hosts, slots, drain));
        }
    }

    private static String json(Status status) {
        BrokerShares shares = new BrokerShares(status.hosts());
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put(
                "brokers",
                status.brokers().stream()
                        .map(broker -> fields(status, broker, shares))
                        .toList());
        fields.put("jobs", status.jobs().stream().map(StatusCommand::fields).toList());
        fields.put("hosts", status.hosts().stream().map(BrokerShares::fields).toList());
        return Console.json(fields);
    }

    private static Map<String, Object> fields(Status status, Member broker, BrokerShares shares) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("broker", broker.broker());
        fields.put("parent", broker.parent() < 0 ? null : broker.parent());
        fields.put("state", state(broker));
        fields.put("host", broker.host());
        fields.put("pid", broker.pid());
        fields.put("responding", status.responding().contains(broker.broker()));
        fields.put("draining", shares.reason(broker.broker()) != null);
        fields.put("reason", shares.reason(broker.broker()));
        fields.put("slots", shares.slots(broker.broker()));
        fields.put("free_slots", shares.freeSlots(broker.broker()));
        return fields;
    }

    private static boolean isSilent(Status status, Member broker) {
        return broker.state() != BrokerState.LOST
                && broker.state() != BrokerState.OFFLINE
                && !status.responding().contains(broker.broker());
    }

    /** A process can be silent for a while before the root calls it slow. */
    private static String shownState(Status status, Member broker) {
        return broker.state() == BrokerState.RUNNING && isSilent(status, broker) ? "silent" : state(broker);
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
