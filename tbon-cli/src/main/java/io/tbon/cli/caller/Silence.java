package io.tbon.cli.caller;

import io.tbon.DeadlineException;
import io.tbon.Payload;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.InstanceException;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.bootstrap.internal.shared.ClientTopics;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tells a caller who does not answer. */
public final class Silence {
    /** A command that has taken this long may be waiting for the root. */
    public static final Duration SUSPECT_AFTER = Duration.ofSeconds(1);

    private static final Duration PATIENCE = Duration.ofMillis(1500);
    private static final int MOST_NAMED = 8;

    private Silence() {}

    /** Whether the broker answers in a moment. The future fails if it is lost, or the instance is out of reach. */
    public static CompletableFuture<Boolean> answers(InstanceClient client, int broker) {
        return client.request(broker, ClientTopics.PING, Payload.EMPTY, PATIENCE)
                .thenApply(answer -> true)
                .exceptionallyCompose(failure -> Causes.unwrap(failure) instanceof DeadlineException
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure));
    }

    /** Throws unless the socket's own process answers, for a command that only looks and so is not to wait. */
    static void requireAnswer(InstanceClient client, String uri) {
        // A login takes as long as it takes, and the command's own call names any other failure.
        if (uri.startsWith("unix:")
                && !answers(client, InstanceClient.OWN_BROKER)
                        .exceptionally(other -> true)
                        .join()) {
            throw new InstanceException(
                    "the process at " + uri + " does not answer; ask the daemon of another host, if there is one");
        }
    }

    /** Says so if the root, or the process through which it is asked, does not answer. It does not wait. */
    public static void checkRoot(InstanceClient client, Consumer<String> complain) {
        answers(client, 0).thenAcceptBoth(answers(client, InstanceClient.OWN_BROKER), (root, own) -> {
            if (!root) {
                complain.accept(
                        (own ? "the root" : "the instance") + " does not answer; what needs it waits until it does");
            }
        });
    }

    /** Names the hosts on stderr, if there are any. */
    public static void name(Caller caller, Stream<String> hosts) {
        List<String> silent = hosts.distinct().toList();
        if (!silent.isEmpty()) {
            int named = Math.min(silent.size(), MOST_NAMED);
            caller.complain("no answer from " + String.join(", ", silent.subList(0, named))
                    + (named < silent.size() ? " and " + (silent.size() - named) + " more" : ""));
        }
    }
}
