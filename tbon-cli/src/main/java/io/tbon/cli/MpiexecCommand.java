package io.tbon.cli;

import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Program;
import java.io.IOException;
import java.util.List;

/** {@code tbon mpiexec}: {@code run}, for the job scripts that were written for MPICH's and Open MPI's launchers. */
final class MpiexecCommand implements Subcommand {
    private List<Program> programs = List.of();

    @Override
    public Syntax syntax() {
        return RunCommand.addOptionsTo(new Syntax(
                                "mpiexec [FLAG...] PROGRAM [ARG...] [: [FLAG...] PROGRAM [ARG...]]...",
                                "Runs a job as run does, with the flags of MPICH's and Open MPI's launchers.")
                        .note(MpiexecFlags.HELP))
                .example("tbon mpiexec -np 4 -l hostname")
                .example("tbon mpiexec -f hosts -ppn 8 -n 1 ./leader : -n 31 -env ROLE worker ./worker");
    }

    @Override
    public Arguments parse(String[] words) {
        MpiexecFlags flags = new MpiexecFlags(syntax(), words);
        programs = flags.programs();
        return flags.runArguments();
    }

    @Override
    public int run(Arguments arguments) throws IOException {
        if (arguments.has("version")) {
            Console.print(Main.version());
            return 0;
        }
        JobSpecBuilder job = JobOptions.builder(arguments);
        for (Program program : programs) {
            job.program(program);
        }
        return RunCommand.run(arguments, job);
    }
}
