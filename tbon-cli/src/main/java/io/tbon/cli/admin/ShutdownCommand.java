package io.tbon.cli.admin;

import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;

/** {@code tbon shutdown}: ends an instance and its jobs. */
public final class ShutdownCommand implements Subcommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax("shutdown", "Ends a running instance and its jobs."))
                .example("tbon shutdown --uri \"$(cat uri)\"");
    }

    @Override
    public int run(Arguments arguments) {
        ClientOptions.client(arguments).shutdown();
        return 0;
    }
}
