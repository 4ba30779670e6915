package io.tbon.cli.admin;

import io.tbon.bootstrap.Hosts;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.TreeOptions;

/** {@code tbon undrain}: lets hosts take jobs again. */
public final class UndrainCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("undrain --hosts LIST", "Takes back a drain, or a shrink that still waits."))
                .value("hosts", "LIST", "The hosts, as in n[5-8]")
                .example("tbon undrain --hosts node7");
    }

    @Override
    public int run(Arguments arguments) {
        Hosts hosts = TreeOptions.hosts(arguments);
        ClientOptions.patientClient(arguments).undrain(hosts);
        return 0;
    }
}
