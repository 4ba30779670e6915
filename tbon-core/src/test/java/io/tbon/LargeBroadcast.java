package io.tbon;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32;

/** Broadcasts 64 MiB to 64 brokers in four JVMs, which it starts, and says what they saw. */
final class LargeBroadcast {
    static final String OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    private static final Set<Payload> COPIES = Collections.newSetFromMap(new IdentityHashMap<>());

    private LargeBroadcast() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        OverlayBuilder tree = Cluster.tree(64, 4).processes(4).service("big", LargeBroadcast::receiver);
        if (args.length > 0) {
            Secret secret = Secret.fromHex(new String(System.in.readAllBytes(), StandardCharsets.US_ASCII));
            tree.process(Integer.parseInt(args[0]))
                    .secret(secret)
                    .join(URI.create(args[1]))
                    .closed()
                    .join();
            return;
        }
        List<Process> others = new ArrayList<>();
        try (Overlay root = tree.open()) {
            for (int process = 1; process < 4; process++) {
                others.add(startProcess(process, root));
            }
            root.ready().join();
            System.out.println(broadcastFrom(root.broker(0)));
        }
        for (Process other : others) {
            other.waitFor();
        }
    }

    private static String broadcastFrom(Broker root) {
        byte[] bytes = new byte[64 << 20];
        new Random(1).nextBytes(bytes);
        Payload big = Payload.wrap(bytes);
        CompletableFuture<Reduction> seen = root.query("big", big, Reducer.gather());
        root.request(63, "id", Payload.EMPTY).join();
        boolean overtaken = root.overlay().counters().backlogBytes() > 0;
        long checksum = checksum(big);
        int intact = 0;
        int copies = 0;
        for (Payload answer : Reducer.byBroker(seen.join().value()).values()) {
            PayloadReader in = answer.reader();
            intact += in.getLong() == checksum ? 1 : 0;
            copies += in.getBoolean() ? 1 : 0;
        }
        return "intact=" + intact + " copies=" + copies + " overtaken=" + overtaken;
    }

    private static Service receiver(Broker broker) {
        return request -> {
            boolean isNewCopy = COPIES.add(request.payload());
            CompletableFuture.runAsync(() -> request.reply(Payload.writer()
                    .putLong(checksum(request.payload()))
                    .putBoolean(isNewCopy)
                    .build()));
        };
    }

    private static long checksum(Payload payload) {
        CRC32 crc = new CRC32();
        crc.update(payload.buffer());
        return crc.getValue();
    }

    private static Process startProcess(int process, Overlay root) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process started = new ProcessBuilder(
                        java,
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        OPENS,
                        "-cp",
                        System.getProperty("java.class.path"),
                        LargeBroadcast.class.getName(),
                        Integer.toString(process),
                        root.uri().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        started.getOutputStream().write(root.secret().toHex().getBytes(StandardCharsets.US_ASCII));
        started.getOutputStream().close();
        return started;
    }
}
