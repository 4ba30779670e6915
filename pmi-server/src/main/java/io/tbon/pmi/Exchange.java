package io.tbon.pmi;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.pmi.internal.exchange.ExchangeService;
import io.tbon.pmi.internal.pmix.PmixService;

/**
 * The key-value exchange, as a service of a tree. Ranks put values, meet in a fence, and then get each other's.
 *
 * <pre>{@code
 * OverlayBuilder builder = Overlay.builder().size(4);
 * Exchange exchange = Exchange.install(builder);
 * try (Overlay tree = builder.start()) {
 *     RankMap map = RankMap.block(tree.membership().all(), 8);
 *     String name = KeySpace.uniqueName();
 *     KeySpace space = exchange.open(tree.broker(0), name, map); // and so on each of the job's brokers
 *     Rank rank = space.rank(0);
 *     rank.put("address-0", Payload.of("10.0.0.1"));
 *     rank.fence().join();
 *     Optional<Payload> neighbour = rank.get("address-1");
 * }
 * }</pre>
 *
 * <p>A job may put 32 MiB and 4 KiB more for each of its ranks, but at most 1.5 GiB, or a quarter of the heap. Each
 * process may use its ranks' share of what is left of that at each fence.
 *
 * <p>Any thread may call it. It serves every overlay that its builder makes, and holds nothing of one that has closed.
 */
public final class Exchange {
    private Exchange() {}

    /** Adds the services {@code pmi} and {@code pmi-pmix} to every broker. Every process of the tree must do so. */
    public static Exchange install(OverlayBuilder tree) {
        tree.processService(ExchangeService.NAME, ExchangeService::new);
        tree.processService(PmixService.NAME, PmixService::new);
        return new Exchange();
    }

    /**
     * Opens one broker's part of a job's key space. Each of the map's brokers must open it, with the same name and map,
     * and close it.
     *
     * @param name one that no other job has had, such as {@link KeySpace#uniqueName}: up to 200 letters, digits, dots,
     *     hyphens, underscores, at signs and plus signs
     */
    public KeySpace open(Broker broker, String name, RankMap map) {
        return new KeySpace(ExchangeService.of(broker.overlay()).open(broker, name, map));
    }
}
