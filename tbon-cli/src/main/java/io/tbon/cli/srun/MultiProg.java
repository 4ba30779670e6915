package io.tbon.cli.srun;

import io.tbon.cli.caller.Failures;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.internal.shared.TextFile;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.Program;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * srun's {@code --multi-prog} file. A line has tasks, as in {@code 0-3,6} or {@code *} for the rest, and then their program. In
 * its words {@code %t} is the task and {@code %o} its place among the line's tasks. Single quotes and backslashes keep a word
 * together, and a backslash at the end continues the line.
 */
final class MultiProg {
    private final List<List<String>> commands;
    private final StringBuilder pending = new StringBuilder();

    private MultiProg(int tasks) {
        commands = new ArrayList<>(Collections.nCopies(tasks, List.of()));
    }

    /** Returns a program for each run of tasks that have the same words. The extra {@link RawText raw} words follow each. */
    static List<Program> read(Path path, int tasks, List<String> extra) {
        MultiProg file = new MultiProg(tasks);
        try {
            TextFile.forEachLine(path, (number, line) -> file.add(line));
            if (!file.pending.isEmpty()) {
                throw new IllegalArgumentException(path + ": the last line ends in a backslash, but nothing follows");
            }
        } catch (IOException e) {
            throw Failures.cannot("read the programs", path, e);
        }
        List<Program> programs = new ArrayList<>();
        for (int first = 0, end = 0; first < tasks; first = end) {
            List<String> words = new ArrayList<>(file.commands.get(first));
            if (words.isEmpty()) {
                throw new IllegalArgumentException(path + ": the file gives task " + first + " no program");
            }
            while (end < tasks && file.commands.get(end).equals(words)) {
                end++;
            }
            words.addAll(extra);
            programs.add(JobOptions.program(words).withRanks(end - first));
        }
        return programs;
    }

    private void add(String line) {
        if (line.indexOf('\uFFFD') >= 0) {
            throw new IllegalArgumentException("this is not UTF-8 text; save the file as UTF-8");
        }
        boolean continues = line.endsWith("\\");
        pending.append(line, 0, line.length() - (continues ? 1 : 0));
        if (continues) {
            return;
        }
        String whole = RawText.encode(pending.toString().strip());
        pending.setLength(0);
        if (whole.isEmpty() || whole.startsWith("#")) {
            return;
        }
        String[] parts = whole.split("[ \t]+", 2);
        if (parts.length == 1) {
            throw new IllegalArgumentException("a line needs tasks and a program");
        }
        int offset = 0;
        for (String range : parts[0].split(",", -1)) {
            int[] ends = range.equals("*") ? new int[] {0, commands.size() - 1} : ends(range);
            for (int task = ends[0]; task <= ends[1]; task++, offset++) {
                if (commands.get(task).isEmpty()) {
                    commands.set(task, words(parts[1], task, offset));
                } else if (!range.equals("*")) {
                    throw new IllegalArgumentException("task " + task + " has a program already");
                }
            }
        }
    }

    private int[] ends(String range) {
        String[] ends = RawText.decode(range).split("-", 2);
        int first = Values.integer("a task", ends[0], 0);
        int last = ends.length == 1 ? first : Values.integer("a range's last task", ends[1], first);
        if (last >= commands.size()) {
            throw new IllegalArgumentException("there is no task " + last + " among the step's " + commands.size());
        }
        return new int[] {first, last};
    }

    private static List<String> words(String text, int task, int offset) {
        List<String> words = new ArrayList<>();
        for (int at = 0; at < text.length(); at++) {
            int start = at;
            StringBuilder word = new StringBuilder();
            for (; at < text.length() && text.charAt(at) != ' ' && text.charAt(at) != '\t'; at++) {
                if (text.startsWith("%t", at) || text.startsWith("%o", at)) {
                    word.append(text.charAt(++at) == 't' ? task : offset);
                } else if (text.charAt(at) == '\'') {
                    int end = text.indexOf('\'', at + 1);
                    if (end < 0) {
                        throw new IllegalArgumentException("a ' is never closed");
                    }
                    word.append(text, at + 1, end);
                    at = end;
                } else {
                    word.append(text.charAt(text.charAt(at) == '\\' && at + 1 < text.length() ? ++at : at));
                }
            }
            if (at > start) {
                words.add(word.toString());
            }
        }
        return words;
    }
}
