package io.tbon.cli.admin;

import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.TreeOptions;

/** {@code tbon shrink}: drains hosts, and lets them leave. */
public final class ShrinkCommand implements Subcommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax(
                        "shrink --hosts LIST", "Gives hosts no new job, waits for their jobs, and lets them leave."))
                .value("hosts", "LIST", "The hosts, as in n[5-8]")
                .note("If this command is interrupted, the instance carries on with it.\n")
                .example("tbon shrink --hosts node7");
    }

    @Override
    public int run(Arguments arguments) {
        ClientOptions.client(arguments).shrink(TreeOptions.hosts(arguments));
        return 0;
    }
}
