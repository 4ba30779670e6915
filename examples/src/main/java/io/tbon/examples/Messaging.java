package io.tbon.examples;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.DeadlineException;
import io.tbon.Event;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.Request;
import io.tbon.Subscription;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Each way to send a message: upstream, with a deadline, as a stream, to a set, and as an event. */
public final class Messaging {
    private Messaging() {}

    public static void main(String[] arguments) {
        try (Overlay tree = Overlay.builder()
                .size(15)
                .fanout(2)
                .service("rack", BrokerSet.of(1, 2), broker -> request -> request.reply(Payload.of(broker.id())))
                .service("slow", broker -> Messaging::answerInAnHour)
                .service(
                        "count",
                        broker ->
                                request -> countDown(request, request.payload().asLong()))
                .service("config", broker -> Request::reply)
                .start()) {
            Broker root = tree.broker(0);
            Broker leaf = tree.broker(14);

            long rack = leaf.requestUpstream("rack", Payload.EMPTY).join().asLong();
            System.out.println("broker 14 is in the rack of broker " + rack);

            try {
                root.request(9, "slow", Payload.EMPTY, Duration.ofMillis(50)).join();
            } catch (CompletionException e) {
                System.out.println(e.getCause() instanceof DeadlineException ? "too late" : e.getCause());
            }

            try (ReplyStream replies = root.stream(9, "count", Payload.of(3))) {
                for (Payload reply : replies) {
                    System.out.println(reply.asLong());
                }
            }

            BrokerSet reached = root.multicast(BrokerSet.parse("3-6,12"), "config", Payload.of("debug=1"))
                    .join();
            System.out.println("configured " + reached);

            CompletableFuture<Event> heard = new CompletableFuture<>();
            try (Subscription alarms = leaf.subscribe("alarm.", heard::complete)) {
                tree.broker(7).publish("alarm.heat", Payload.of("81 C"));
                Event event = heard.join();
                System.out.println(event.topic() + " on " + event.publisher() + ": "
                        + event.payload().text());
            }

            System.out.println(tree.counters().messagesSent() + " messages crossed an edge");
        }
    }

    private static void answerInAnHour(Request request) {
        Subscription timer = request.broker().schedule(Duration.ofHours(1), request::reply);
        request.onCancel(timer::close);
    }

    private static void countDown(Request request, long left) {
        if (left == 0) {
            request.reply();
        } else {
            request.emit(Payload.of(left)).thenRunAsync(() -> countDown(request, left - 1), request.broker());
        }
    }
}
