package io.tbon.cli.command;

import io.tbon.Payload;
import io.tbon.bootstrap.Hosts;
import io.tbon.cli.caller.Caller;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.RawText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A parsed command line. Options go by their names without dashes, and of a repeated one the last counts. Asking for
 * one that is missing or malformed throws an {@link IllegalArgumentException} that names it.
 */
public final class Arguments {
    private final Map<String, List<String>> rawValues = new HashMap<>();
    private final Caller caller;
    private final List<String> rawOperands;
    private final Map<String, Hosts> hostFiles = new HashMap<>();

    public Arguments(Caller caller, List<String> rawOperands) {
        this.caller = caller;
        this.rawOperands = rawOperands;
    }

    public Caller caller() {
        return caller;
    }

    public void add(String name, String rawValue) {
        addAll(name, List.of(rawValue));
    }

    public void addAll(String name, List<String> more) {
        List<String> values = new ArrayList<>(all(name));
        values.addAll(more);
        rawValues.put(name, values);
    }

    /** Returns the same without these options. */
    public Arguments without(List<String> names) {
        Arguments rest = new Arguments(caller, rawOperands).over(this);
        names.forEach(rest.rawValues::remove);
        return rest;
    }

    /** Returns the same with another line's options before its own, which so count last. */
    public Arguments over(Arguments defaults) {
        Arguments both = new Arguments(caller, rawOperands);
        both.rawValues.putAll(defaults.rawValues);
        both.hostFiles.putAll(defaults.hostFiles);
        both.hostFiles.putAll(hostFiles);
        rawValues.forEach(both::addAll);
        return both;
    }

    public boolean has(String name) {
        return rawValues.containsKey(name);
    }

    /** Returns every value of a repeated option, as {@link RawText}. */
    public List<String> all(String name) {
        return rawValues.getOrDefault(name, List.of());
    }

    /** Returns the value as {@link RawText}. */
    public String raw(String name) {
        List<String> values = all(name);
        if (values.isEmpty()) {
            throw new IllegalArgumentException(Syntax.spelling(name) + " is required");
        }
        return values.get(values.size() - 1);
    }

    public String text(String name) {
        return RawText.decode(raw(name));
    }

    public Payload bytes(String name) {
        return RawText.bytes(raw(name));
    }

    public Path path(String name) {
        if (raw(name).isEmpty()) {
            throw new IllegalArgumentException(Syntax.spelling(name) + " needs a path, not an empty word");
        }
        return caller.path(raw(name));
    }

    /** Reads the file that an option names only once, since it may be a pipe. */
    public Hosts hostFile(String name) {
        return hostFiles.computeIfAbsent(raw(name), unread -> Hosts.read(path(name)));
    }

    public int integer(String name, int least) {
        return Values.integer(Syntax.spelling(name), text(name), least);
    }

    public int integer(String name, int least, int fallback) {
        return has(name) ? integer(name, least) : fallback;
    }

    public Duration duration(String name) {
        return Values.duration(Syntax.spelling(name), text(name));
    }

    /** Returns the constant whose name, in lower case, is the value. */
    public <E extends Enum<E>> E choice(String name, E[] constants) {
        return Values.choice(Syntax.spelling(name), text(name), constants);
    }

    /** The same for every value of a repeated option, each of which may be a list with commas. */
    public <E extends Enum<E>> List<E> choices(String name, E[] constants) {
        return Stream.of(RawText.decode(String.join(",", all(name))).split(",", -1))
                .map(text -> Values.choice(Syntax.spelling(name), text, constants))
                .toList();
    }

    /** Returns the operands as {@link RawText}. */
    public List<String> operands() {
        return rawOperands;
    }

    public String operand(int index) {
        return RawText.decode(rawOperands.get(index));
    }

    public Path operandPath(int index) {
        return caller.path(rawOperands.get(index));
    }
}
