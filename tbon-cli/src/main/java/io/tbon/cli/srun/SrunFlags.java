package io.tbon.cli.srun;

import io.tbon.cli.caller.Caller;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * Reads srun's command line as its getopt does. Letters may be run together and have their value attached, a long name may be
 * cut short, and {@code -K} has a value only if that is attached. An options library does each of these otherwise.
 */
final class SrunFlags {
    private static final String GROUP = "Flags of srun";

    /** Made once, since an instance may run hundreds of these commands a second. */
    static final Syntax SYNTAX = describe();

    private static final List<String> NAMES = SYNTAX.namesIn(GROUP);

    private final Arguments flags;
    private final Deque<String> words;

    private SrunFlags(Caller caller, String[] rawWords) {
        flags = new Arguments(caller, List.of());
        words = new ArrayDeque<>(Arrays.asList(rawWords));
    }

    /** Returns the flags by their long names, with the program as the operands. */
    static Arguments parse(Caller caller, String... rawWords) {
        SrunFlags reader = new SrunFlags(caller, rawWords);
        reader.readFlags();
        return new Arguments(caller, List.copyOf(reader.words)).over(reader.flags);
    }

    private static Syntax describe() {
        return ClientOptions.addTo(new Syntax(
                        "srun [FLAG...] PROGRAM [ARG...]",
                        "Runs a job as run does, with srun's flags and the allocation's requests."))
                .group(GROUP)
                .value('N', "nodes", "MIN[-MAX]", "Nodes (default: the allocation's, else as few as hold the tasks)")
                .value('n', "ntasks", "N", "Tasks (default: the allocation's, else one a node)")
                .value("ntasks-per-node", "P", "Tasks a node")
                .value('w', "nodelist", "LIST|FILE", "Nodes that must be among the step's")
                .value('F', "nodefile", "FILE", "The same from a file")
                .value('x', "exclude", "LIST|FILE", "Nodes to keep off")
                .value('r', "relative", "N", "Begin at this node of the allocation, counted from 0")
                .value("het-group", "N", "The component of a heterogeneous job (default: 0)")
                .value('m', "distribution", "HOW", "block, cyclic, plane=N or arbitrary; add :block or ,pack")
                .flag('O', "overcommit", "Allow more tasks than CPUs")
                .flag("overlap", "In a running instance, do not wait for free slots")
                .value('c', "cpus-per-task", "C", "CPUs a task")
                .value("cpu-bind", "HOW", "none, threads, cores, sockets, ldoms, rank, map_cpu:LIST or mask_cpu:LIST")
                .value("hint", "HINT", "nomultithread or compute_bound count cores in place of threads")
                .value("threads-per-core", "1", "The same")
                .value("ntasks-per-core", "1", "The same, and binds each task")
                .value("gpus-per-task", "G", "Show each task this many GPUs of its own")
                .value("gpus-per-node", "G", "Show each node's tasks this many GPUs")
                .value("gres", "gpu:G|none", "The same")
                .value('G', "gpus", "G", "The same, divided by the nodes")
                .value("gpu-bind", "HOW", "none, per_task:G, single:N, map_gpu:LIST or mask_gpu:LIST")
                .value("ntasks-per-gpu", "N", "As --gpu-bind=single:N")
                .flag('l', "label", "Start each output line with the task's number")
                .value('o', "output", "PATTERN", "Write output to files; %t %n %N %j %J %s %A %a %x %u are srun's")
                .value('e', "error", "PATTERN", "The same for standard error (default: where output goes)")
                .value('i', "input", "TASK|none", "Who gets standard input (default: 0)")
                .flag("pty", "Give task 0 a terminal")
                .value("export", "LIST", "ALL or NONE, names to pass on, and NAME=VALUE to set")
                .value('D', "chdir", "DIR", "The tasks' directory")
                .value('t', "time", "TIME", "End the job after MIN, MIN:S, H:MIN:S or DAYS-H[:MIN[:S]]")
                .value("mpi", "none|pmi2|pmix", "How tasks reach the exchange (default: each MPI finds its own)")
                .flag("multi-prog", "PROGRAM is a file that gives each task its program")
                .flag('K', "kill-on-bad-exit", "A failed task ends the others; -K0 says that it does not")
                .value('J', "job-name", "TEXT", "A label, which tbon jobs shows")
                .flag('Q', "quiet", "No warnings")
                .flag('u', "unbuffered", "Accepted; tbon passes output on as it comes")
                .flag("exact", "Accepted; a job holds only its own slots")
                .flag("exclusive", "The same")
                .flag('V', "version", "Print tbon's version")
                .example("tbon srun -N2 -n8 -c4 --gpus-per-task=1 -l ./solver")
                .example("tbon start -- bash -c 'for i in {1..100}; do tbon srun -N1 -n1 ./task $i & done; wait'");
    }

    private void readFlags() {
        while (!words.isEmpty()
                && words.getFirst().startsWith("-")
                && !words.getFirst().equals("-")) {
            String word = words.removeFirst();
            if (word.equals("--")) {
                return;
            } else if (word.startsWith("--")) {
                readLong(word);
            } else {
                readLetters(word);
            }
        }
    }

    private void readLong(String word) {
        int equals = word.indexOf('=');
        String flag = equals < 0 ? word : word.substring(0, equals);
        String name = complete(flag);
        if (equals < 0) {
            flags.add(name, SYNTAX.takesValue(name) ? value(flag) : "");
        } else if (SYNTAX.takesValue(name) || name.equals("kill-on-bad-exit")) {
            flags.add(name, word.substring(equals + 1));
        } else {
            throw new IllegalArgumentException(flag + " takes no value");
        }
    }

    private void readLetters(String word) {
        for (int at = 1; at < word.length(); at++) {
            String flag = "-" + word.charAt(at);
            String name = SYNTAX.nameOf(word.charAt(at));
            String rest = word.substring(at + 1);
            if (name.isEmpty()) {
                throw refusal(flag);
            } else if (SYNTAX.takesValue(name) || name.equals("kill-on-bad-exit")) {
                flags.add(name, rest.isEmpty() && SYNTAX.takesValue(name) ? value(flag) : rest);
                return;
            }
            flags.add(name, "");
        }
    }

    private static String complete(String flag) {
        String typed = flag.substring(2).replace('_', '-');
        typed = typed.equals("tasks-per-node") ? "n" + typed : typed;
        if (typed.length() > 1 && !typed.startsWith("-") && SYNTAX.accepts(typed)) {
            return typed;
        }
        List<String> matches = new ArrayList<>();
        for (String name : NAMES) {
            // To srun, --threads is a flag of its own.
            if (name.startsWith(typed) && !typed.equals("threads")) {
                matches.add(name);
            }
        }
        if (matches.size() > 1) {
            throw new IllegalArgumentException(flag + " may be --" + String.join(" or --", matches));
        } else if (matches.isEmpty()) {
            throw refusal(flag);
        }
        return matches.get(0);
    }

    private String value(String flag) {
        if (words.isEmpty()) {
            throw new IllegalArgumentException(flag + " needs a value");
        }
        return words.removeFirst();
    }

    /** Names what comes nearest to a flag that is not taken. */
    private static IllegalArgumentException refusal(String flag) {
        String advice =
                switch (flag) {
                    case "-A", "--account", "-p", "--partition", "-q", "--qos", "--reservation", "-C", "--constraint" ->
                        "it makes no allocation, so give that to salloc or sbatch";
                    case "--mem", "--mem-per-cpu", "--mem-per-gpu" ->
                        "tasks share the memory that the job has on their node";
                    case "--mem-bind" -> "the nearest is --cpu-bind=ldoms";
                    case "--ntasks-per-socket" -> "the nearest is tbon run --map-by ppr:P:socket";
                    case "--bcast" -> "the nearest is tbon run --stage";
                    case "-v", "--verbose" -> "the nearest is --debug";
                    case "--test-only" -> "the nearest is tbon run --show-map";
                    default -> "tbon srun --help lists those that it does";
                };
        return new IllegalArgumentException("srun does not support the flag " + RawText.decode(flag) + "; " + advice);
    }
}
