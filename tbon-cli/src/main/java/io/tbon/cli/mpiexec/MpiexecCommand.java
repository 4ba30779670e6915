package io.tbon.cli.mpiexec;

import io.tbon.Payload;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.cli.jobs.PlacementOptions;
import io.tbon.cli.jobs.RunCommand;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code tbon mpiexec}: {@code run}, for the job scripts that were written for MPICH's and Open MPI's launchers. */
public final class MpiexecCommand implements ClientCommand {
    /** Made once, since an instance may run hundreds of these commands a second. */
    private static final Syntax SYNTAX = describe();

    private List<MpiexecFlags.Section> sections = List.of();
    private Map<String, String> settings = Map.of();

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    private static Syntax describe() {
        return RunCommand.addOptionsTo(new Syntax(
                                "mpiexec [FLAG...] PROGRAM [ARG...] [: [FLAG...] PROGRAM [ARG...]]...",
                                "Runs a job as run does, with the flags of MPICH's and Open MPI's launchers.")
                        .note(MpiexecFlags.HELP))
                .example("tbon mpiexec -np 4 -l hostname")
                .example("tbon mpiexec -f hosts -ppn 8 -n 1 ./leader : -n 31 -env ROLE worker ./worker");
    }

    @Override
    public Arguments parse(Caller caller, String[] words) {
        MpiexecFlags flags = new MpiexecFlags(syntax(), caller, words);
        sections = flags.sections();
        settings = flags.settings();
        return flags.runArguments();
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        if (arguments.has("version")) {
            arguments.caller().print(Console.version());
            return 0;
        }
        Map<String, String> environment = arguments.caller().variables();
        for (String warning : new PeerSettings(arguments, environment).apply(settings)) {
            if (!arguments.has("quiet")) {
                arguments.caller().complain(warning);
            }
        }
        JobSpecBuilder job = JobOptions.builder(arguments);
        if (arguments.has("prefix")) {
            job.variable(prepend("PATH", arguments.raw("prefix") + "/bin", environment));
            job.variable(prepend("LD_LIBRARY_PATH", arguments.raw("prefix") + "/lib", environment));
        }
        List<String> hostLists = new ArrayList<>();
        for (int app = 0; app < sections.size(); app++) {
            MpiexecFlags.Section section = sections.get(app);
            job.program(section.program());
            hostLists.add(RawText.decode(section.hosts()));
            if (section.inherited() != null) {
                job.inheritOnly(app, section.inherited());
            }
        }
        if (sections.isEmpty()) {
            PlacementOptions.standInIfOnlyShown(arguments, job);
        }
        return RunCommand.run(arguments, job, hostLists);
    }

    private static Payload prepend(String name, String directory, Map<String, String> environment) {
        String rest = environment.getOrDefault(name, "");
        return RawText.bytes(name + "=" + directory + (rest.isEmpty() ? "" : ":" + rest));
    }
}
