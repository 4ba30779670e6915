package io.tbon.cli;

import io.tbon.bootstrap.Hosts;

/** {@code tbon drain}: gives hosts no new job. */
final class DrainCommand implements ClientCommand {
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
