package io.tbon.cli.admin;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.InstanceQueries;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.RawText;
import java.time.Duration;
import java.util.List;

/** {@code tbon request}: one request to any service. */
public final class RequestCommand implements ClientCommand {
    @Override
    public Syntax syntax() {
        return ClientOptions.addTo(new Syntax(
                        "request BROKER TOPIC [TEXT]",
                        "Sends a request to a service of a running instance, and prints the reply."))
                .operands("BROKER", "TOPIC", "[TEXT]")
                .value("timeout", "D", "How long to wait for the reply (default: 60s)")
                .flag("raw", "Print the reply's bytes alone, with no newline added")
                .example("tbon request 0 manager.submit '2 hostname'");
    }

    @Override
    public int run(Arguments arguments) {
        int broker = Values.integer("BROKER", arguments.operand(0), 0);
        Payload text = arguments.operands().size() > 2
                ? RawText.bytes(arguments.operands().get(2))
                : Payload.EMPTY;
        Duration deadline = arguments.has("timeout") ? arguments.duration("timeout") : Broker.DEFAULT_DEADLINE;
        InstanceClient client = ClientOptions.client(arguments);
        arguments.caller().expectWait(deadline, "the deadline passed for '" + arguments.operand(1) + "'");
        Payload reply = InstanceQueries.await(client.request(broker, arguments.operand(1), text, deadline));
        boolean whole = arguments.has("raw") || reply.isEmpty() || reply.byteAt(reply.length() - 1) == '\n';
        arguments.caller().print(whole ? reply : Payload.concat(List.of(reply, Payload.of("\n"))));
        return 0;
    }
}
