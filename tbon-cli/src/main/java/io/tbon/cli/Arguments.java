package io.tbon.cli;

import io.tbon.Payload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A parsed command line. Options go by their names without dashes, and of a repeated one the last counts. Asking for
 * one that is missing or malformed throws an {@link IllegalArgumentException} that names it.
 */
final class Arguments {
    private final Map<String, List<String>> rawValues = new HashMap<>();
    private final Caller caller;
    private final List<String> rawOperands;

    Arguments(Caller caller, List<String> rawOperands) {
        this.caller = caller;
        this.rawOperands = rawOperands;
    }

    Caller caller() {
        return caller;
    }

    void add(String name, String rawValue) {
        List<String> values = new ArrayList<>(all(name));
        values.add(rawValue);
        rawValues.put(name, values);
    }

    boolean has(String name) {
        return rawValues.containsKey(name);
    }

    /** Returns every value of a repeated option, as {@link RawText}. */
    List<String> all(String name) {
        return rawValues.getOrDefault(name, List.of());
    }

    /** Returns the value as {@link RawText}. */
    String raw(String name) {
        List<String> values = all(name);
        if (values.isEmpty()) {
            throw new IllegalArgumentException(Syntax.spelling(name) + " is required");
        }
        return values.get(values.size() - 1);
    }

    String text(String name) {
        return RawText.decode(raw(name));
    }

    Payload bytes(String name) {
        return RawText.bytes(raw(name));
    }

    Path path(String name) {
        if (raw(name).isEmpty()) {
            throw new IllegalArgumentException(Syntax.spelling(name) + " needs a path, not an empty word");
        }
        return caller.path(raw(name));
    }

    int integer(String name, int least) {
        return Values.integer(Syntax.spelling(name), text(name), least);
    }

    int integer(String name, int least, int fallback) {
        return has(name) ? integer(name, least) : fallback;
    }

    Duration duration(String name) {
        return Values.duration(Syntax.spelling(name), text(name));
    }

    /** Returns the constant whose name, in lower case, is the value. */
    <E extends Enum<E>> E choice(String name, E[] constants) {
        List<String> spellings = new ArrayList<>();
        for (E constant : constants) {
            spellings.add(constant.name().toLowerCase(Locale.ROOT));
        }
        int index = spellings.indexOf(text(name));
        if (index < 0) {
            throw Values.bad(Syntax.spelling(name), "one of " + String.join(", ", spellings), text(name));
        }
        return constants[index];
    }

    /** Returns the operands as {@link RawText}. */
    List<String> operands() {
        return rawOperands;
    }

    String operand(int index) {
        return RawText.decode(rawOperands.get(index));
    }

    Path operandPath(int index) {
        return caller.path(rawOperands.get(index));
    }
}
