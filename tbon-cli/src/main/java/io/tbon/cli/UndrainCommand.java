package io.tbon.cli;

import io.tbon.bootstrap.Hosts;

/** {@code tbon undrain}: lets hosts take jobs again. */
final class UndrainCommand implements ClientCommand {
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
