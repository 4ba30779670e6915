package io.tbon.cli.jobs;

import io.tbon.Payload;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Redirection;
import io.tbon.job.Terminal;
import io.tbon.job.internal.shared.DescriptorPaths;
import io.tbon.job.internal.shared.RawText;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options that say who gets this command's input, and where it puts the ranks' output. */
final class StreamOptions {
    private StreamOptions() {}

    static Syntax addTo(Syntax syntax) {
        return syntax.group("STREAMS")
                .value("stdin", "RANK|none", "Who gets standard input (default: 0)")
                .flag("pty", "Give that rank a terminal, as for a shell or a debugger")
                .value("stdout", "PATTERN", "Write the ranks' standard output to files on this host; %r is the rank")
                .value("stderr", "PATTERN", "The same for their standard error")
                .flag("tee", "Print what goes to those files too")
                .flag("timestamps", "Start each output line with the time")
                .flag("exit-codes", "Print every rank's exit code at the end");
    }

    static JobSpecBuilder apply(Arguments arguments, JobSpecBuilder job) {
        String reader = arguments.has("stdin") ? arguments.text("stdin") : "0";
        if (reader.equals("all")) {
            throw new IllegalArgumentException("--stdin goes to one rank; the nearest to all is sh -c 'PROGRAM <FILE'");
        }
        if (arguments.has("pty") && !arguments.has("show-map")) {
            giveTerminal(arguments, job);
        }
        if (!reader.equals("none")) {
            // A rank that takes no input sees its end at once, as it would that of /dev/null.
            boolean empty = arguments.caller().descriptor(0).equals("/dev/null");
            job.input(!empty && !arguments.has("mock") && !arguments.has("show-map"))
                    .inputRank(Values.integer("--stdin", reader, 0));
        }
        if (outputIsCallers(arguments)) {
            job.outputFiles(Payload.EMPTY);
        }
        return job.lineBreaks(!redirects(arguments)).exitCodesReported(arguments.has("exit-codes"));
    }

    /** Returns null where the output goes unchanged to this command's own. */
    static @Nullable Redirection redirection(Arguments arguments, JobSpec spec) {
        if (!redirects(arguments)) {
            return null;
        }
        boolean both = arguments.has("output");
        if (both && namesStreams(arguments)) {
            throw new IllegalArgumentException("--output cannot go with --stdout, --stderr or --timestamps");
        }
        arguments.caller().needOwnProcess();
        return new Redirection(
                pattern(arguments, both ? "output" : "stdout", spec),
                pattern(arguments, both ? "output" : "stderr", spec),
                !both && arguments.has("tee"),
                arguments.has("timestamps"),
                arguments.all("rank-host"));
    }

    private static void giveTerminal(Arguments arguments, JobSpecBuilder job) {
        for (String other : List.of("detach", "mock", "output", "stdout", "stderr", "timestamps")) {
            if (arguments.has(other)) {
                throw new IllegalArgumentException("--pty cannot go with --" + other);
            }
        }
        arguments.caller().needOwnProcess();
        job.terminal(Terminal.settings());
    }

    private static boolean redirects(Arguments arguments) {
        return (namesStreams(arguments) || outputIsCallers(arguments)) && !arguments.has("show-map");
    }

    private static boolean namesStreams(Arguments arguments) {
        return arguments.has("stdout") || arguments.has("stderr") || arguments.has("timestamps");
    }

    /** Only this command can write to its {@code /dev/stdout}, or to a shell's {@code >(gzip)}. */
    private static boolean outputIsCallers(Arguments arguments) {
        return arguments.has("output")
                && !arguments.has("detach")
                && DescriptorPaths.isUsualName(arguments.raw("output"));
    }

    /** Open MPI pads the ranks in its directories' names to the width of the job's size. */
    private static Payload pattern(Arguments arguments, String option, JobSpec spec) {
        String pattern = arguments.has(option) ? arguments.raw(option) : "";
        if (DescriptorPaths.isUsualName(pattern)) {
            arguments.path(option); // Refuses one that is not open, before any rank runs.
        }
        int digits = Integer.toString(spec.ranks()).length();
        return RawText.bytes(
                arguments.has("pad-ranks") ? pattern.replace("/rank.%r/", "/rank.%" + digits + "r/") : pattern);
    }
}
