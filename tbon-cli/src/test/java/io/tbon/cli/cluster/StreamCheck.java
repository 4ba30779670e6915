package io.tbon.cli.cluster;

import io.tbon.Broker;
import io.tbon.Metric;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.Request;
import io.tbon.Secret;
import io.tbon.spi.FastPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Random;
import java.util.Scanner;

/**
 * One of two processes, of which the root reads a stream from the other. Its arguments are its number, its address, and "native"
 * or "java". The root prints how to join, which the other reads, and then on stderr whether and how the stream came.
 */
final class StreamCheck {
    private static final int PIECES = 100;

    private StreamCheck() {}

    public static void main(String[] arguments) throws IOException {
        int process = Integer.parseInt(arguments[0]);
        OverlayBuilder builder = Overlay.builder()
                .size(2)
                .processes(2)
                .process(process)
                .listenOn(InetAddress.getByName(arguments[1]))
                .service("pieces", self -> request -> emit(request, 0));
        if (arguments[2].equals("java")) {
            builder.fastPath(FastPath.NONE);
        }
        if (process == 1) {
            Scanner root = new Scanner(System.in);
            builder.secret(Secret.fromHex(root.next()))
                    .join(URI.create(root.next()))
                    .closed()
                    .join();
            return;
        }
        try (Overlay overlay = builder.open()) {
            System.out.println(overlay.secret().toHex() + " " + overlay.uri());
            overlay.ready().join();
            System.err.println(isWhole(overlay.broker(0)) + ", " + batching(overlay));
        }
    }

    private static String isWhole(Broker reader) {
        int number = 0;
        try (ReplyStream replies = reader.stream(1, "pieces", Payload.EMPTY)) {
            for (Payload reply : replies) {
                if (!reply.equals(piece(number++))) {
                    return "piece " + (number - 1) + " differs";
                }
            }
        }
        return number == PIECES ? "whole" : number + " pieces";
    }

    private static String batching(Overlay overlay) {
        for (Metric metric :
                overlay.metrics(Duration.ofSeconds(30)).join().byProcess().get(1)) {
            if (metric.name().equals("tbon_batched_datagrams_total")) {
                return metric.value() > 1000 ? "in batches" : "singly";
            }
        }
        return "no metric";
    }

    private static void emit(Request request, int number) {
        if (number == PIECES) {
            request.reply();
        } else {
            request.emit(piece(number)).thenRunAsync(() -> emit(request, number + 1), request.broker());
        }
    }

    private static Payload piece(int number) {
        Random random = new Random(number);
        byte[] bytes = new byte[1 + random.nextInt(100_000)];
        random.nextBytes(bytes);
        return Payload.wrap(bytes);
    }
}
