package io.tbon.cli;

/** {@code tbon metrics}: every process's figures. */
final class MetricsCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(
                        new Syntax("metrics", "Prints the counters of a running instance's processes, for Prometheus."))
                .example("tbon start --size 4 -- tbon metrics");
    }

    @Override
    public int run(Arguments arguments) {
        arguments.caller().print(ClientOptions.client(arguments).metrics().toPrometheus());
        return 0;
    }
}
