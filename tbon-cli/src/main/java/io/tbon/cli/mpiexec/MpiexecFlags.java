package io.tbon.cli.mpiexec;

import io.tbon.cli.caller.Caller;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.Program;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Translates an mpiexec command line into {@code run}'s options and a list of programs. Its grammar is beyond an
 * options library: long flags take one dash or two, some have two values, and colons start further programs.
 */
final class MpiexecFlags {
    static final String HELP = """
            Flags of one program, with one dash or two:
              -n, -np, -c N                Ranks
              -host, -H LIST               Hosts, with optional slots; the job's if only the first program has any
              -env NAME VALUE              Set a variable
              -x NAME[=VALUE]              The same; ranks get every variable of the caller anyway
              -envnone, -envlist NAMES     Pass none of the caller's variables, or only these
              -wdir, -wd DIR               The directory

            Flags of the job, beside the options of run below:
              -app, -configfile FILE       Programs and their flags, one a line
              -ppn, -N, -npernode P        Ranks a host
              -npersocket P                Ranks a socket
              -hosts LIST                  Hosts, with optional slots
              -f, -hostfile, -machinefile FILE
              -launcher ssh|slurm|fork     --boot
              -launcher-exec COMMAND       --ssh
              -bind-to PART[:N]            --bind
              -gpus-per-proc G             --gpus-per-rank
              -genv NAME VALUE             Set a variable
              -genvnone, -genvlist NAMES   As -envnone and -envlist
              -mca NAME VALUE              Set OMPI_MCA_NAME, and honour it if it is the launcher's
              -prefix DIR                  Put DIR/bin and DIR/lib first in the ranks' paths
              -l, -prepend-rank, -tag-output
              -outfile-pattern, -errfile-pattern PATTERN
              -output-filename DIR         Copy each rank's output to DIR/1/rank.N/stdout and stderr
              -timestamp-output            --timestamps
              -disable-auto-cleanup        --keep-going
              -with-ft ulfm                The same, and Open MPI tells the survivors
              -print-all-exitcodes         --exit-codes
              -get-stack-traces            --stacks
              -q, -quiet                   No warnings
              -oversubscribe, -allow-run-as-root, -genvall, -envall, -report-state-on-timeout
                                           Accepted; tbon always behaves so
            """;

    private static final int MAX_PROGRAM_FILES = 64;

    /**
     * A program, with what its flags say that it cannot hold.
     *
     * @param hosts its own host list, or an empty string
     * @param inherited the names of the only variables that it inherits, or null for all
     */
    record Section(Program program, String hosts, @Nullable List<String> inherited) {}

    private final Syntax runSyntax;
    private final Arguments runArguments;
    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<Section> sections = new ArrayList<>();
    private final Deque<String> words;
    private @Nullable List<String> inheritedByAll;
    private int programFiles;

    private final List<String> variables = new ArrayList<>();
    private final List<String> hosts = new ArrayList<>();
    private @Nullable List<String> inherited;
    private String directory = "";
    private int ranks;

    MpiexecFlags(Syntax runSyntax, Caller caller, String... rawWords) {
        runArguments = new Arguments(caller, List.of());
        this.runSyntax = runSyntax;
        words = new ArrayDeque<>(Arrays.asList(rawWords));
        do {
            readFlags();
        } while (readProgram());
        giveLoneHostsToJob();
    }

    /** Returns the options of {@code run}, and under their own names {@code prefix}, {@code quiet} and {@code pad-ranks}. */
    Arguments runArguments() {
        return runArguments;
    }

    /** Returns what {@link PeerSettings} is to interpret, under the names of the variables that say the same. */
    Map<String, String> settings() {
        return settings;
    }

    List<Section> sections() {
        return sections;
    }

    private void readFlags() {
        variables.clear();
        hosts.clear();
        inherited = inheritedByAll;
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
            String name = flag.substring(flag.startsWith("--") ? 2 : 1);
            if (name.equals("app") || name.equals("configfile")) {
                readProgramFile(flag);
                continue;
            }
            if (!readProgramFlag(flag, name) && !readPlacementFlag(flag, name) && !readOutputFlag(flag, name)) {
                readJobFlag(flag, name);
            }
            if (words.size() > wordsLeft) {
                throw new IllegalArgumentException(flag + " takes no value");
            }
        }
    }

    /** The file's words come last, so the flags after its name still hold. */
    private void readProgramFile(String flag) {
        if (++programFiles > MAX_PROGRAM_FILES) {
            throw new IllegalArgumentException(flag + " is given more than " + MAX_PROGRAM_FILES + " times");
        }
        words.addAll(ProgramFile.read(runArguments.caller().path(value(flag))));
    }

    private boolean readProgramFlag(String flag, String name) {
        switch (name) {
            case "n", "np", "c" -> ranks = Values.integer(flag, RawText.decode(value(flag)), 1);
            case "host", "H" -> hosts.add(value(flag));
            case "env" -> variables.add(variable(flag));
            case "x" -> export(value(flag));
            case "envall" -> inherited = null;
            case "envnone" -> inherited = List.of();
            case "envlist" -> inherited = List.of(value(flag).split(",", -1));
            case "wdir", "wd" -> directory = value(flag);
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean readPlacementFlag(String flag, String name) {
        switch (name) {
            case "ppn", "N", "npernode", "perhost" -> setForJob(flag, "ppn", value(flag));
            case "pernode" -> setForJob(flag, "ppn", "1");
            case "npersocket" -> setForJob(flag, "map-by", "ppr:" + value(flag) + ":socket");
            case "bynode" -> setForJob(flag, "map-by", "node");
            case "byslot" -> setForJob(flag, "map-by", "slot");
            case "f", "hostfile", "machinefile", "default-hostfile" -> setForJob(flag, "hostfile", value(flag));
            case "hosts", "map-by", "rank-by", "cpu-set", "rankfile", "cpus-per-rank" ->
                setForJob(flag, name, value(flag));
            case "bind-to", "binding" -> setForJob(flag, "bind", value(flag));
            case "bind-to-core", "bind-to-socket" -> setForJob(flag, "bind", name.substring("bind-to-".length()));
            case "cpu-list" -> setForJob(flag, "cpu-set", value(flag));
            case "cpus-per-proc" -> setForJob(flag, "cpus-per-rank", value(flag));
            case "rf" -> setForJob(flag, "rankfile", value(flag));
            case "gpus-per-proc" -> gpusPerRank(flag, value(flag));
            default -> {
                return false;
            }
        }
        return true;
    }

    private boolean readOutputFlag(String flag, String name) {
        switch (name) {
            case "l", "prepend-rank", "tag-output" -> runArguments.add("label", "");
            case "outfile-pattern", "outfile" -> runArguments.add("stdout", hydraPattern(value(flag)));
            case "errfile-pattern", "errfile" -> runArguments.add("stderr", hydraPattern(value(flag)));
            case "output-filename" -> outputDirectory(value(flag));
            case "timestamp-output" -> runArguments.add("timestamps", "");
            case "print-all-exitcodes" -> runArguments.add("exit-codes", "");
            case "get-stack-traces" -> runArguments.add("stacks", "");
            case "q", "quiet" -> runArguments.add("quiet", "");
            default -> {
                return false;
            }
        }
        return true;
    }

    private void readJobFlag(String flag, String name) {
        switch (name) {
            case "genv" -> runArguments.add("env", variable(flag));
            case "genvnone" -> inheritInAll(List.of());
            case "genvlist" -> inheritInAll(List.of(value(flag).split(",", -1)));
            case "mca", "gmca" -> setting("OMPI_MCA_" + value(flag), value(flag));
            case "prtemca" -> setting("PRTE_MCA_" + value(flag), value(flag));
            case "pmixmca", "gpmixmca" -> setting("PMIX_MCA_" + value(flag), value(flag));
            case "prefix" -> runArguments.add("prefix", value(flag));
            case "launcher", "bootstrap" -> launcher(flag, value(flag));
            case "launcher-exec", "bootstrap-exec" -> settings.put("HYDRA_LAUNCHER_EXEC", value(flag));
            case "disable-auto-cleanup", "enable-recovery" -> runArguments.add("keep-going", "");
            case "with-ft" -> faultTolerance(flag, value(flag));
            case "pmi-port" -> runArguments.add("pmi", "port");
            case "oversubscribe",
                    "allow-run-as-root",
                    "genvall",
                    "report-state-on-timeout",
                    "disable-x",
                    "noprefix" -> {}
            case "h" -> runArguments.add("help", "");
            case "V", "version" -> runArguments.add("version", "");
            default -> {
                if (name.startsWith("-") || !runSyntax.accepts(name)) {
                    throw RefusedFlags.refusal(flag, name);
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
        boolean several = more || !sections.isEmpty();
        if (command.isEmpty() && several) {
            throw new IllegalArgumentException("a ':' needs a program on each side");
        }
        if (!several && ranks > 0) {
            runArguments.add("n", Integer.toString(ranks));
        }
        if (command.isEmpty()) {
            hosts.forEach(list -> runArguments.add("hosts", list));
            return false;
        }
        Program program = JobOptions.program(command)
                .withRanks(several ? Math.max(ranks, 1) : 0)
                .withDirectory(RawText.bytes(directory));
        for (String variable : variables) {
            program = program.withVariable(RawText.bytes(variable));
        }
        sections.add(new Section(program, String.join(",", hosts), inherited));
        return more;
    }

    private void giveLoneHostsToJob() {
        for (int later = 1; later < sections.size(); later++) {
            if (!sections.get(later).hosts().isEmpty()) {
                return;
            }
        }
        if (!sections.isEmpty() && !sections.get(0).hosts().isEmpty()) {
            Section first = sections.get(0);
            sections.set(0, new Section(first.program(), "", first.inherited()));
            runArguments.add("hosts", first.hosts());
        }
    }

    /** Other launchers let these differ by program, so applying a later program's to all would misplace ranks. */
    private void setForJob(String flag, String option, String value) {
        if (sections.isEmpty()) {
            runArguments.add(option, value);
        } else if (!runArguments.all(option).contains(value)) {
            throw new IllegalArgumentException(flag + " holds for the whole job, so it must come before the first"
                    + " program; the nearest for one program are -host and --rankfile");
        }
    }

    private void gpusPerRank(String flag, String count) {
        if (count.equals("0")) {
            runArguments.add("env", "CUDA_VISIBLE_DEVICES=");
        } else if (!count.equalsIgnoreCase("auto")) {
            setForJob(flag, "gpus-per-rank", count);
        }
    }

    private void outputDirectory(String path) {
        int colon = path.lastIndexOf(':');
        List<String> qualifiers = List.of(path.substring(colon + 1).split(",", -1));
        boolean qualified = colon >= 0 && List.of("nocopy", "nojobid").containsAll(qualifiers);
        String ranksDirectory = (qualified ? path.substring(0, colon) : path).replace("%", "%%")
                + (qualified && qualifiers.contains("nojobid") ? "" : "/1") + "/rank.%r/";
        runArguments.add("pad-ranks", "");
        runArguments.add("stdout", ranksDirectory + "stdout");
        runArguments.add("stderr", ranksDirectory + "stderr");
        if (!qualified || !qualifiers.contains("nocopy")) {
            runArguments.add("tee", "");
        }
    }

    /** {@code %g} is the number of a spawned group, which for the job itself is 0. */
    private static String hydraPattern(String pattern) {
        return pattern.replace("%%", "\0").replace("%g", "0").replace("\0", "%%");
    }

    private void launcher(String flag, String launcher) {
        if (PeerSettings.bootOf(launcher).isEmpty()) {
            throw Values.bad(flag, "ssh, rsh, slurm or fork, as for --boot", RawText.decode(launcher));
        }
        runArguments.add("boot", PeerSettings.bootOf(launcher));
        if (launcher.equals("rsh")) {
            settings.putIfAbsent("HYDRA_LAUNCHER_EXEC", launcher);
        }
    }

    private void faultTolerance(String flag, String kind) {
        switch (kind) {
            case "ulfm", "mpi", "yes", "true" -> {
                runArguments.add("keep-going", "");
                setting("OMPI_MCA_mpi_ft_enable", "1");
            }
            case "no", "none", "false" -> {}
            default -> throw Values.bad(flag, "ulfm, mpi or no", RawText.decode(kind));
        }
    }

    private void inheritInAll(List<String> names) {
        inheritedByAll = names;
        inherited = inherited == null ? names : inherited;
    }

    private void setting(String name, String value) {
        runArguments.add("env", name + "=" + value);
        if (PeerSettings.isOne(name)) {
            settings.put(name, value);
        }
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

    private String value(String flag) {
        if (words.isEmpty()) {
            throw new IllegalArgumentException(flag + " needs a value");
        }
        return words.removeFirst();
    }
}
