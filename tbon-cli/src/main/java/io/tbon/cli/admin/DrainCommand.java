package io.tbon.cli.admin;

import io.tbon.bootstrap.Hosts;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.TreeOptions;

/** {@code tbon drain}: gives hosts no new job. */
public final class DrainCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax(
                        "drain --hosts LIST [--reason TEXT]",
                        "Gives hosts no new job until tbon undrain. Their jobs run on."))
                .value("hosts", "LIST", "The hosts, as in n[5-8]")
                .value("reason", "TEXT", "What status, the logs and the metrics show")
                .example("tbon drain --hosts node7 --reason 'bad fan'");
    }

    @Override
    public int run(Arguments arguments) {
        Hosts hosts = TreeOptions.hosts(arguments);
        ClientOptions.patientClient(arguments).drain(hosts, arguments.has("reason") ? arguments.text("reason") : "");
        return 0;
    }
}
