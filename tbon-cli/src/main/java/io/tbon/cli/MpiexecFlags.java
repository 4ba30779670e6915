package io.tbon.cli;

import io.tbon.job.Program;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * Translates an mpiexec command line into {@code run}'s options and a list of programs. Its grammar is beyond an
 * options library: long flags take one dash or two, some have two values, and colons start further programs.
 */
final class MpiexecFlags {
    static final String HELP = """
            Flags of one program, with one dash or two:
              -n, -np, -c N                Ranks
              -env NAME VALUE              Set a variable
              -x NAME[=VALUE]              The same; ranks get every variable of the caller anyway
              -wdir, -wd DIR               The directory

            Flags of the job, beside the options of run below:
              -ppn, -N, -npernode P        Ranks a host
              -hosts, -host, -H LIST       Hosts, with optional slots
              -f, -hostfile, -machinefile FILE
              -genv NAME VALUE             Set a variable
              -mca NAME VALUE              Set OMPI_MCA_NAME
              -l, -prepend-rank, -tag-output
              -bind-to none|core
              -map-by slot|core|node       node deals the ranks round the hosts
              -oversubscribe, -allow-run-as-root, -genvall, -envall
                                           Accepted; tbon always behaves so
            """;

    private final Syntax runSyntax;
    private final Arguments runArguments = new Arguments(List.of());
    private final List<Program> programs = new ArrayList<>();
    private final Deque<String> words;

    private final List<String> variables = new ArrayList<>();
    private String directory = "";
    private int ranks;

    MpiexecFlags(Syntax runSyntax, String... rawWords) {
        this.runSyntax = runSyntax;
        words = new ArrayDeque<>(Arrays.asList(rawWords));
        do {
            readFlags();
        } while (readProgram());
    }

    Arguments runArguments() {
        return runArguments;
    }

    List<Program> programs() {
        return programs;
    }

    private void readFlags() {
        variables.clear();
        directory = "";
        ranks = 0;
        while (!words.isEmpty() && words.getFirst().startsWith("-")) {
            String flag = words.removeFirst();
            if (flag.equals("--")) {
                return;
            }
            int equals = flag.indexOf('=');
            int wordsLeft = words.size();
            if (equals >= 0) {
                words.addFirst(flag.substring(equals + 1));
                flag = flag.substring(0, equals);
            }
            readFlag(flag, flag.substring(flag.startsWith("--") ? 2 : 1));
            if (words.size() > wordsLeft) {
                throw new IllegalArgumentException(flag + " takes no value");
            }
        }
    }

    private void readFlag(String flag, String name) {
        switch (name) {
            case "n", "np", "c" -> ranks = Values.integer(flag, RawText.decode(value(flag)), 1);
            case "env" -> variables.add(variable(flag));
            case "wdir", "wd" -> directory = value(flag);
            case "ppn", "N", "npernode" -> setForJob(flag, "ppn", value(flag));
            case "hosts", "host", "H" -> setForJob(flag, "hosts", value(flag));
            case "f", "hostfile", "machinefile" -> setForJob(flag, "hostfile", value(flag));
            case "genv" -> runArguments.add("env", variable(flag));
            case "x" -> export(value(flag));
            case "mca", "gmca" -> runArguments.add("env", "OMPI_MCA_" + value(flag) + "=" + value(flag));
            case "l", "prepend-rank", "tag-output" -> runArguments.add("label", "");
            case "bind-to" -> setForJob(flag, "bind", oneOf(flag, "none", "core"));
            case "map-by" ->
                setForJob(flag, "map", oneOf(flag, "slot", "core", "node").equals("node") ? "cyclic" : "block");
            case "oversubscribe", "allow-run-as-root", "genvall", "envall" -> {}
            case "h" -> runArguments.add("help", "");
            case "V", "version" -> runArguments.add("version", "");
            default -> {
                if (name.startsWith("-") || !runSyntax.accepts(name)) {
                    throw new IllegalArgumentException("mpiexec does not support the flag " + RawText.decode(flag));
                }
                runArguments.add(name, runSyntax.takesValue(name) ? value(flag) : "");
            }
        }
    }

    /** Returns whether another program follows. */
    private boolean readProgram() {
        List<String> command = new ArrayList<>();
        while (!words.isEmpty() && !words.getFirst().equals(":")) {
            command.add(words.removeFirst());
        }
        boolean more = words.pollFirst() != null;
        boolean several = more || !programs.isEmpty();
        if (command.isEmpty() && several) {
            throw new IllegalArgumentException("a ':' needs a program on each side");
        }
        if (!several && ranks > 0) {
            runArguments.add("n", Integer.toString(ranks));
        }
        if (!command.isEmpty()) {
            Program program = JobOptions.program(command)
                    .withRanks(several ? Math.max(ranks, 1) : 0)
                    .withDirectory(RawText.bytes(directory));
            for (String variable : variables) {
                program = program.withVariable(RawText.bytes(variable));
            }
            programs.add(program);
        }
        return more;
    }

    /** Other launchers let these differ by program, so applying a later program's to all would misplace ranks. */
    private void setForJob(String flag, String option, String value) {
        if (!programs.isEmpty()) {
            throw new IllegalArgumentException(
                    flag + " holds for the whole job, so it must come before the first program");
        }
        runArguments.add(option, value);
    }

    private void export(String entry) {
        if (entry.contains("=")) {
            variables.add(entry);
        }
    }

    private String variable(String flag) {
        String name = value(flag);
        return name.contains("=") ? name : name + "=" + value(flag);
    }

    private String oneOf(String flag, String... supported) {
        String value = value(flag);
        if (!List.of(supported).contains(value)) {
            throw Values.bad(flag, "one of " + String.join(", ", supported), RawText.decode(value));
        }
        return value;
    }

    private String value(String flag) {
        if (words.isEmpty()) {
            throw new IllegalArgumentException(flag + " needs a value");
        }
        return words.removeFirst();
    }
}
