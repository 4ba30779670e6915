package io.tbon.cli.jobs;

import io.tbon.cli.command.Arguments;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.List;

/** The ids of jobs on a command line. */
final class JobIds {
    private JobIds() {}

    static long one(String text) {
        try {
            long id = Long.parseLong(text);
            if (id >= 0) {
                return id;
            }
            throw Values.bad("ID", "at least 0", text);
        } catch (NumberFormatException e) {
            throw Values.bad("ID", "a job's number, as tbon jobs lists it", text);
        }
    }

    /** Reads {@linkplain RawText raw} words, each an id or several with commas between. */
    static List<Long> all(List<String> words) {
        List<Long> ids = new ArrayList<>();
        for (String word : words) {
            for (String id : RawText.decode(word).split(",", -1)) {
                ids.add(one(id));
            }
        }
        return ids;
    }

    /** Reads the operands of a command that takes either ids or {@code --all}. */
    static List<Long> unlessAll(Arguments arguments) {
        if (arguments.has("all") != arguments.operands().isEmpty()) {
            throw new IllegalArgumentException(
                    arguments.has("all") ? "give IDs or --all, not both" : "ID is missing; give one or more, or --all");
        }
        return all(arguments.operands());
    }
}
