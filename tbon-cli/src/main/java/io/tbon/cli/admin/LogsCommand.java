package io.tbon.cli.admin;

import io.tbon.LogEntry;
import io.tbon.cli.caller.Console;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** {@code tbon logs}: the recent records of every process. */
public final class LogsCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("logs [--json]", "Shows the recent log records of a running instance's processes."))
                .flag("json", "Print JSON")
                .example("tbon logs");
    }

    @Override
    public int run(Arguments arguments) {
        List<LogEntry> entries = ClientOptions.lookingClient(arguments).logs();
        arguments
                .caller()
                .print(
                        arguments.has("json")
                                ? Console.json(Map.of(
                                        "logs",
                                        entries.stream()
                                                .map(LogsCommand::fields)
                                                .toList()))
                                : entries.stream().map(LogsCommand::text).collect(Collectors.joining()));
        return 0;
    }

    /** Later lines are indented, so that no message can pass for another record. */
    private static String text(LogEntry entry) {
        String lines = entry.toString()
                .lines()
                .map(line -> Console.oneLine(line.strip()))
                .collect(Collectors.joining("\n    "));
        return entry.time() + " " + entry.level() + " " + lines + "\n";
    }

    private static Map<String, Object> fields(LogEntry entry) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("time", entry.time().toEpochMilli() / 1e3);
        fields.put("level", entry.level().name());
        fields.put("host", entry.host());
        fields.put("brokers", entry.brokers().toString());
        fields.put("message", entry.message());
        fields.put("count", entry.count());
        return fields;
    }
}
