package io.tbon.cli.admin;

import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.internal.shared.settings.Values;
import java.time.Duration;
import java.util.Locale;

/** {@code tbon ping}: one round trip from the root to a broker. */
public final class PingCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax("ping BROKER", "Times a request to one broker of a running instance."))
                .operands("BROKER")
                .example("tbon start --size 8 -- tbon ping 7");
    }

    @Override
    public int run(Arguments arguments) {
        int broker = Values.integer("BROKER", arguments.operand(0), 0);
        Duration roundTrip = ClientOptions.client(arguments).ping(broker);
        arguments
                .caller()
                .print(String.format(
                        Locale.ROOT, "broker %d answered in %.3f ms\n", broker, roundTrip.toNanos() / 1e6));
        return 0;
    }
}
