package io.tbon.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.Broker;
import io.tbon.BrokerState;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.Secret;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A tree in three processes that the program starts itself. It kills the middle one, and the tree heals. */
public final class OwnDaemons {
    private OwnDaemons() {}

    /** Every process describes the same tree. */
    private static OverlayBuilder chain() {
        return Overlay.builder()
                .size(3)
                .fanout(1)
                .processes(3)
                .service("count", broker -> request -> request.reply(Payload.of(1)));
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            runRoot();
        } else {
            runDaemon(Integer.parseInt(arguments[0]), URI.create(arguments[1]));
        }
    }

    private static void runRoot() throws IOException {
        try (Overlay tree = chain().open()) {
            Process middle = startDaemon(tree, 1);
            startDaemon(tree, 2);
            tree.ready().join();

            CompletableFuture<Integer> lost = new CompletableFuture<>();
            tree.membership().listen(member -> {
                if (member.state() == BrokerState.LOST) {
                    lost.complete(member.broker());
                }
            });
            middle.destroyForcibly();
            System.out.println("broker " + lost.join() + " is lost");

            Broker root = tree.broker(0);
            Reduction count =
                    root.query("count", Payload.EMPTY, Reducer.sumLong()).join();
            System.out.println(count.value().asLong() + " brokers answered, without " + count.missing());
            System.out.println("the parent of broker 2 is now "
                    + tree.membership().member(2).parent());
        }
    }

    private static void runDaemon(int process, URI ancestor) throws IOException {
        Secret secret = Secret.fromHex(new String(System.in.readAllBytes(), UTF_8));
        try (Overlay tree = chain().process(process).secret(secret).join(ancestor)) {
            tree.closed().join();
        }
    }

    private static Process startDaemon(Overlay tree, int process) throws IOException {
        Process daemon = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "--class-path=" + System.getProperty("java.class.path"),
                        OwnDaemons.class.getName(),
                        Integer.toString(process),
                        tree.uri().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        // Any user of the host can read a command line, so the secret goes on standard input.
        try (OutputStream input = daemon.getOutputStream()) {
            input.write(tree.secret().toHex().getBytes(UTF_8));
        }
        return daemon;
    }
}
