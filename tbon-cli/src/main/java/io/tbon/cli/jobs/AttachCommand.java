package io.tbon.cli.jobs;

import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.job.Job;
import io.tbon.job.JobResult;

/** {@code tbon attach}: a detached job's output and exit code. */
public final class AttachCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax(
                        "attach ID", "Prints a detached job's output, follows it, and exits with the job's code."))
                .operands("ID")
                .note("Ctrl-C ends only this command; tbon cancel ends the job.\n")
                .example("tbon attach $(tbon run --detach -n 4 hostname)");
    }

    @Override
    public int run(Arguments arguments) {
        Job job = ClientOptions.client(arguments).attach(JobIds.one(arguments.operand(0)));
        JobResult result = arguments.caller().attach(job, false, null).join();
        if (!result.cause().isEmpty()) {
            arguments.caller().complain(result.cause());
        }
        return result.exitCode();
    }
}
