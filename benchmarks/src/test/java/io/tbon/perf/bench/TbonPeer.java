package io.tbon.perf.bench;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.ReplyStream;
import io.tbon.Request;
import io.tbon.Secret;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;

/** TBON with its defaults, which include encryption. */
final class TbonPeer implements Peer {
    private static final Payload SMALL = Payload.wrap(new byte[SMALL_BYTES]);
    private static final Payload PIECE = Payload.wrap(new byte[PIECE_BYTES]);

    private final Overlay tree;
    private final Broker broker;
    private final int last;

    TbonPeer(List<String> hosts, int index, String invitation) throws UnknownHostException {
        OverlayBuilder builder = Overlay.builder()
                .size(hosts.size())
                .processes(hosts.size())
                .process(index)
                .listenOn(InetAddress.getByName(hosts.get(index)))
                .service("echo", self -> request -> request.reply(request.payload()))
                .service(
                        "sum",
                        self -> request -> request.reply(
                                Payload.of(Term.valueOf(request.method()).read())))
                .service("download", self -> request -> emit(request, PIECES_A_STREAM));
        String[] words = invitation.split(" ");
        tree = index == 0
                ? builder.open()
                : builder.secret(Secret.fromHex(words[1])).join(URI.create(words[0]));
        broker = tree.broker(index);
        broker.subscribe("tick", event -> EVENTS_HEARD.incrementAndGet());
        last = hosts.size() - 1;
    }

    @Override
    public String invitation() {
        return tree.uri() + " " + tree.secret().toHex();
    }

    @Override
    public void awaitEveryone() {
        tree.ready().join();
    }

    @Override
    public long echo() {
        return broker.request(last, "echo", SMALL).join().length();
    }

    @Override
    public long sum(Term term) {
        return broker.query("sum." + term, Payload.EMPTY, Reducer.sumLong())
                .join()
                .value()
                .asLong();
    }

    @Override
    public void publish() {
        broker.publish("tick", SMALL);
    }

    @Override
    public long download() {
        long bytes = 0;
        try (ReplyStream replies = broker.stream(last, "download", Payload.EMPTY)) {
            for (Payload reply : replies) {
                bytes += reply.length();
            }
        }
        return bytes;
    }

    private static void emit(Request request, int left) {
        if (left == 0) {
            request.reply();
        } else {
            request.emit(PIECE).thenRunAsync(() -> emit(request, left - 1), request.broker());
        }
    }
}
