package io.tbon.cli.jobs;

import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Silence;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.RankStatus;
import io.tbon.job.StackGroup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code tbon ps}: a running or recent job's ranks, or their stacks. */
public final class PsCommand implements ClientCommand {
    private static final String ROW = "%6s %8s  %-17s %4s %9s %9s  %s\n";

    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax(
                        "ps ID [--json] [--stacks]", "Shows the ranks of a running or recent job; jobs lists the IDs."))
                .operands("ID")
                .flag("json", "Print JSON")
                .flag("stacks", "Take each rank's stack with eu-stack or gdb, and group the equal ones")
                .example("tbon ps 1 --stacks");
    }

    @Override
    public int run(Arguments arguments) {
        long job = JobIds.one(arguments.operand(0));
        InstanceClient client = ClientOptions.lookingClient(arguments);
        Caller caller = arguments.caller();
        if (arguments.has("stacks") && !arguments.has("json")) {
            caller.print(client.stacks(job).stream().map(StackGroup::describe).collect(Collectors.joining("\n")));
            return 0;
        }
        List<RankStatus> ranks = client.ranks(job);
        if (arguments.has("json")) {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("ranks", ranks.stream().map(PsCommand::fields).toList());
            if (arguments.has("stacks")) {
                fields.put(
                        "stacks",
                        client.stacks(job).stream().map(PsCommand::fields).toList());
            }
            caller.print(Console.json(fields));
        } else {
            caller.print(table(ranks));
        }
        Silence.name(
                caller,
                ranks.stream()
                        .filter(rank -> rank.state() == RankStatus.State.SILENT)
                        .map(RankStatus::host));
        return 0;
    }

    private static String table(List<RankStatus> ranks) {
        StringBuilder text = new StringBuilder(ROW.formatted("RANK", "PID", "STATE", "EXIT", "CPU", "PEAK", "HOST"));
        for (RankStatus rank : ranks) {
            Object pid = rank.pid() == 0 ? "-" : rank.pid();
            Object code = rank.exitCode().isPresent() ? rank.exitCode().getAsInt() : "-";
            String state = state(rank) + (rank.inFence() ? ", in fence" : "");
            String cpu = rank.cpuTime().isZero()
                    ? "-"
                    : String.format(Locale.ROOT, "%.2fs", rank.cpuTime().toMillis() / 1e3);
            String peak = rank.peakMemoryBytes() == 0
                    ? "-"
                    : String.format(Locale.ROOT, "%.1fM", rank.peakMemoryBytes() / 0x1p20);
            text.append(ROW.formatted(rank.rank(), pid, state, code, cpu, peak, rank.host()));
        }
        return text.toString();
    }

    private static Map<String, Object> fields(RankStatus rank) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("rank", rank.rank());
        fields.put("host", rank.host());
        fields.put("pid", rank.pid() == 0 ? null : rank.pid());
        fields.put("state", state(rank));
        fields.put("exit_code", rank.exitCode().isPresent() ? rank.exitCode().getAsInt() : null);
        fields.put("in_fence", rank.inFence());
        fields.put("cpu_seconds", Values.seconds(rank.cpuTime()));
        fields.put("peak_memory_bytes", rank.peakMemoryBytes() == 0 ? null : rank.peakMemoryBytes());
        return fields;
    }

    private static Map<String, Object> fields(StackGroup group) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("ranks", group.ranks());
        fields.put("hosts", group.hosts());
        fields.put("frames", group.frames());
        return fields;
    }

    private static String state(RankStatus rank) {
        return rank.state().name().toLowerCase(Locale.ROOT);
    }
}
