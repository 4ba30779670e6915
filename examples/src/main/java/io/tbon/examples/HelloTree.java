package io.tbon.examples;

import io.tbon.Broker;
import io.tbon.Overlay;
import io.tbon.Payload;

/** Starts a tree with a service on every broker, and asks one of them. */
public final class HelloTree {
    private HelloTree() {}

    public static void main(String[] arguments) {
        try (Overlay tree = Overlay.builder()
                .size(64)
                .fanout(4)
                .service("greet", broker -> request -> {
                    String name = request.payload().text();
                    request.reply(Payload.of("hello " + name + ", from broker " + broker.id()));
                })
                .start()) {
            Broker root = tree.broker(0);
            Payload answer = root.request(17, "greet", Payload.of("world")).join();
            System.out.println(answer.text());
        }
    }
}
