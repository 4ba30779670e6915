package io.tbon.cli.admin;

import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.TreeOptions;

/** {@code tbon grow}: more hosts for an instance that {@code tbon start} began. */
public final class GrowCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("grow --hosts LIST", "Adds hosts to a running instance, or lost ones again."))
                .value("hosts", "LIST", "The hosts, as in n[5-8]:16")
                .note("It starts them as the instance did its others, and returns when they run.\n")
                .example("tbon grow --hosts 'node[8-11]'");
    }

    @Override
    public int run(Arguments arguments) {
        ClientOptions.patientClient(arguments).grow(TreeOptions.hosts(arguments));
        return 0;
    }
}
