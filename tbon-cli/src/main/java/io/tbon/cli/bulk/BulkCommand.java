package io.tbon.cli.bulk;

import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.OwnInstance;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.cli.jobs.RunCommand;
import io.tbon.cli.jobs.SubmitCommand;
import io.tbon.job.JobSpec;
import io.tbon.job.ResourceLimits;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** {@code tbon bulk}: a queued job for each line of standard input. */
public final class BulkCommand implements ClientCommand {
    private static final String PLACEHOLDER = "{}";
    private static final List<String> HOSTS = List.of("hosts", "hostfile");
    private static final Set<String> SHELLS = Set.of("sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "fish");

    @Override
    public Syntax syntax() {
        Syntax syntax = ClientOptions.addTo(new Syntax(
                        "bulk [TREE] [JOB] [--log FILE] [--resume] [--retries N] [[--] PROGRAM [ARG...]]",
                        "Runs a task for each line of standard input, on free slots."))
                .value("log", "FILE", "Write a row of CSV for each try")
                .flag("resume", "Go on with that log: skip the lines that it shows as done")
                .value("retries", "N", "Try a task that fails again, so many times (default: 0)")
                .note("""
                        The line replaces each {} in the words, in --output and in --name. If the words have none, it is added as
                        the last. With no PROGRAM, a line holds the words of one tbon submit, quoted as in a shell.
                        """)
                .example("ls *.dat | tbon bulk --log runs.csv --resume -n 4 ./solver {}")
                .example("tbon bulk --hosts 'node[1-4]:16' <commands.txt");
        return JobOptions.addTo(TreeOptions.addTo(syntax));
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        Caller caller = arguments.caller();
        if (arguments.has("resume") && !arguments.has("log")) {
            throw new IllegalArgumentException("--resume needs --log");
        } else if (arguments.operands().isEmpty()) {
            caller.needOwnProcess(); // A line may name a file.
        }
        checkOutput(arguments);
        int retries = arguments.integer("retries", 0, 0);
        boolean inRunningInstance = ClientOptions.runsInInstance(arguments);
        try (BulkLog log = arguments.has("log") ? BulkLog.open(arguments.path("log"), arguments.has("resume")) : null) {
            if (inRunningInstance) {
                InstanceClient client = ClientOptions.client(arguments);
                Function<String, JobSpec> tasks = tasks(arguments, client);
                return new Bulk(caller, client, tasks, log, retries)
                        .run(caller.catchSignals(), !arguments.operands().isEmpty());
            }
            caller.needOwnProcess();
            InstanceBuilder tree = RunCommand.ownTree(arguments).warmUpForJobs(true);
            Arguments job = arguments.without(HOSTS);
            Signals signals = Signals.install();
            return OwnInstance.run(tree, new TimingReport(arguments), signals, instance -> new Bulk(
                            caller, instance.client(), tasks(job, instance.client()), log, retries)
                    .run(signals, !job.operands().isEmpty()));
        }
    }

    /** Each task empties its files, so it must have its own. */
    private static void checkOutput(Arguments arguments) {
        String pattern = arguments.has("output") ? arguments.text("output") : "";
        boolean hasProgram = !arguments.operands().isEmpty();
        boolean byLine = hasProgram && pattern.contains(PLACEHOLDER);
        if (!byLine && Bulk.repeats(pattern)) {
            throw new IllegalArgumentException("each task would empty " + pattern + "; put %j"
                    + (hasProgram ? " or {}" : "") + " in --output, or for one file redirect this command's output");
        }
    }

    /** Returns what makes the job of a {@linkplain RawText raw} line. */
    private static Function<String, JobSpec> tasks(Arguments arguments, InstanceClient client) {
        if (arguments.operands().isEmpty()) {
            return line -> {
                Arguments own = SubmitCommand.SYNTAX.parse(
                        arguments.caller(), ShellWords.split(line).toArray(String[]::new));
                // Repeated lists of hosts would add up.
                Arguments defaults = own.has("hosts") ? arguments.without(HOSTS) : arguments;
                return SubmitCommand.describe(own.over(defaults), client).build();
            };
        }
        JobSpec first = SubmitCommand.describe(arguments, client).build();
        JobSpec template = first.limits().isPresent()
                ? first
                : first.toBuilder().limits(ResourceLimits.ofThisProcess()).build();
        boolean placed = arguments.operands().stream().anyMatch(word -> word.contains(PLACEHOLDER));
        boolean inScript = isInShellScript(arguments.operands());
        return line -> {
            if (inScript
                    && !line.chars()
                            .allMatch(c -> c > 127 || Character.isLetterOrDigit(c) || "_@%+=:,./-".indexOf(c) >= 0)) {
                throw new IllegalArgumentException(
                        "the shell would read this line as code; pass it as a word, as in sh -c 'gzip \"$1\"' sh {}");
            }
            List<String> words = new ArrayList<>();
            arguments.operands().forEach(word -> words.add(word.replace(PLACEHOLDER, line)));
            if (!placed) {
                words.add(line);
            }
            return template.toBuilder()
                    .name(template.name().replace(PLACEHOLDER, RawText.decode(line)))
                    .outputFiles(RawText.bytes(
                            RawText.of(template.outputFiles()).replace(PLACEHOLDER, line.replace("%", "%%"))))
                    .build()
                    .withPrograms(List.of(JobOptions.program(words)));
        };
    }

    /** Whether a placeholder is in the script that a shell gets with {@code -c}. */
    private static boolean isInShellScript(List<String> words) {
        boolean shell = false;
        for (int i = 0; i + 1 < words.size(); i++) {
            shell |= SHELLS.contains(words.get(i).substring(words.get(i).lastIndexOf('/') + 1));
            if (shell && words.get(i).matches("-[a-z]*c[a-z]*")) {
                return words.get(i + 1).contains(PLACEHOLDER);
            }
        }
        return false;
    }
}
