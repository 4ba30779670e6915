package io.tbon.cli.instance;

import io.tbon.Broker;
import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.InstanceException;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.job.internal.shared.RawText;
import java.util.List;
import java.util.Map;

/** How a command finds a running instance. */
public final class ClientOptions {
    private ClientOptions() {}

    public static Syntax addTo(Syntax syntax) {
        return syntax.value(
                "uri", "URI", "A running instance, as tbon start or tbon daemon printed it (default: $TBON_URI)");
    }

    /** An empty variable comes from a script that has not got the URI yet, whose job must not run on this host instead. */
    public static boolean namesAnInstance(Arguments arguments) {
        if (!arguments.has("uri") && "".equals(arguments.caller().variables().get(Caller.URI_VARIABLE))) {
            throw new IllegalArgumentException("TBON_URI is empty; set it to an instance's URI, or unset it");
        }
        return arguments.has("uri") || !inherited(arguments).isEmpty();
    }

    /** Whether a job is for a running instance. A TREE option gives it one of its own, but for a list of that instance's hosts. */
    public static boolean runsInInstance(Arguments arguments) {
        List<String> tree = TreeOptions.given(arguments);
        if (tree.equals(List.of("hosts")) || tree.equals(List.of("hostfile"))) {
            return namesAnInstance(arguments) && hasAllHosts(arguments);
        }
        return tree.isEmpty() && namesAnInstance(arguments);
    }

    /** For a job that gets an instance of its own, and so passes the slots and drains of the one that the variable names. */
    public static void warnOfSecondInstance(Arguments arguments) {
        if (!inherited(arguments).isEmpty()) {
            arguments
                    .caller()
                    .complain("because of --" + String.join(", --", TreeOptions.given(arguments))
                            + ", this starts an instance of its own and does not use TBON_URI");
        }
    }

    /** A variable may be left from an instance that has ended. */
    private static boolean hasAllHosts(Arguments arguments) {
        Hosts hosts = TreeOptions.listedHosts(arguments).orElseThrow();
        try {
            return hosts.list().stream().allMatch(host -> host.user() == null && isPlain(hosts.options(host)))
                    && !InstanceQueries.brokersOn(lookingClient(arguments), hosts)
                            .isEmpty();
        } catch (IllegalArgumentException | InstanceException notThere) {
            return false;
        }
    }

    /** An instance takes a host's binding and interface only as it starts. */
    private static boolean isPlain(Map<String, String> options) {
        return !options.containsKey("binding") && !options.containsKey("ifhn");
    }

    public static InstanceClient client(Arguments arguments) {
        return arguments.caller().client(uri(arguments));
    }

    /** For a command that waits for jobs, for hosts or for a root that is away, however long that takes. */
    public static InstanceClient patientClient(Arguments arguments) {
        InstanceClient client = client(arguments);
        arguments.caller().expectWait(Broker.NO_DEADLINE, "");
        return client;
    }

    /** For a command that only looks, and so answers within three seconds whoever is silent. */
    public static InstanceClient lookingClient(Arguments arguments) {
        return arguments.caller().lookingClient(uri(arguments));
    }

    private static String uri(Arguments arguments) {
        if (!namesAnInstance(arguments)) {
            throw new IllegalArgumentException(
                    "no instance is named: set TBON_URI or give --uri; tbon start makes one");
        }
        return arguments.has("uri") ? arguments.text("uri") : inherited(arguments);
    }

    private static String inherited(Arguments arguments) {
        return RawText.decode(arguments.caller().variables().getOrDefault(Caller.URI_VARIABLE, ""));
    }
}
