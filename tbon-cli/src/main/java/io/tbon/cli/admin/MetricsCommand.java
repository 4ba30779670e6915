package io.tbon.cli.admin;

import io.tbon.Metrics;
import io.tbon.cli.caller.Silence;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;

/** {@code tbon metrics}: every process's figures. */
public final class MetricsCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("metrics", "Prints the counters of a running instance's processes, for Prometheus."))
                .example("tbon start --size 4 -- tbon metrics");
    }

    @Override
    public int run(Arguments arguments) {
        Metrics metrics = ClientOptions.lookingClient(arguments).metrics();
        arguments.caller().print(metrics.toPrometheus());
        Silence.name(arguments.caller(), metrics.silentHosts().stream());
        return 0;
    }
}
