package io.tbon.cli.admin;

import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Secret;
import io.tbon.bootstrap.HostDaemon;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.SecretFile;
import io.tbon.bootstrap.Setup;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.cli.nativeclient.IdleRehearsal;
import io.tbon.internal.shared.settings.TreeSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** {@code tbon daemon}: this host's process of an instance that outlives its hosts. */
public final class DaemonCommand implements Subcommand {
    private final Class<? extends Setup> setup;

    /** Takes what makes the instance serve native clients. */
    public DaemonCommand(Class<? extends Setup> setup) {
        this.setup = setup;
    }

    @Override
    public Syntax syntax() {
        Syntax syntax = new Syntax(
                        "daemon --hosts LIST --secret-file FILE --ports LOW-HIGH [--quorum Q] [TREE]",
                        "Runs this host's part of a lasting instance, and prints its URI.")
                .value("secret-file", "FILE", "The instance's secret, from tbon keygen")
                .value("socket", "PATH", "The control socket, in a private directory (default: under /tmp)")
                .value("state-dir", "DIR", "Where to store what must outlive it (default: under ~/.local/state/tbon)")
                .value("as", "HOST", "Which host of the list this is (default: by name or address)")
                .value(TreeSettings.AWAIT_ROOT)
                .note("""
                        Run the same line on every host, in any order. The first host is the root, at port LOW.
                        The root waits --lost-after for the others, or without limit for a --quorum.
                        It takes no --size, --processes or --boot, and has no --start-timeout unless one is given.
                        SIGTERM makes it leave in order, and the instance goes on.
                        """)
                .example("tbon daemon --hosts 'node[0-7]' --secret-file secret --ports 7000-7063 --quorum 5");
        return TreeOptions.addTo(syntax);
    }

    @Override
    public int run(Arguments arguments) {
        HostDaemon daemon = TreeOptions.builder(arguments).setup(setup).daemon(secret(arguments.path("secret-file")));
        if (arguments.has("socket")) {
            daemon.socket(arguments.path("socket"));
        }
        if (arguments.has("state-dir")) {
            daemon.stateDirectory(arguments.path("state-dir"));
        }
        if (arguments.has("as")) {
            daemon.host(arguments.text("as"));
        }
        if (arguments.has("await-root")) {
            daemon.awaitRoot(arguments.duration("await-root"));
        }
        daemon.serve(Signals.install().ending(), DaemonCommand::announce);
        return 0;
    }

    private static Secret secret(Path file) {
        try {
            return SecretFile.read(file);
        } catch (IOException e) {
            throw Failures.cannot("read the secret", file, e);
        }
    }

    /** The root logs every host's changes, and the others only the root's. */
    private static void announce(Instance instance) {
        Membership membership = instance.overlay().membership();
        Map<Integer, BrokerState> logged = new HashMap<>();
        membership.listen(member -> {
            if ((instance.isRoot() || member.broker() == 0) && isNews(member, logged)) {
                String reason = member.state() == BrokerState.LOST ? membership.reasonOfLoss(member.broker()) : "";
                Console.complain(member.host() + " (broker " + member.broker() + ") is "
                        + member.state().name().toLowerCase(Locale.ROOT) + (reason.isEmpty() ? "" : ": " + reason));
            }
        });
        try {
            Console.print(instance.uri() + "\n");
        } catch (UncheckedIOException e) { // The socket's path is fixed, so a full log is no reason to leave.
            Console.complain(Failures.describe(e));
        }
        IdleRehearsal.begin(instance);
    }

    /** Listeners also hear of each new parent. */
    private static boolean isNews(Member member, Map<Integer, BrokerState> logged) {
        return logged.put(member.broker(), member.state()) != member.state();
    }
}
