package io.tbon.job.internal.ranks;

import io.tbon.Broker;
import io.tbon.Payload;
import java.util.concurrent.CompletableFuture;

/**
 * The way from a process with ranks to their job's leader. Any thread may call it, and it never waits. A rank's number here
 * is the job's, which for a spawned rank is not its MPI rank.
 */
public final class LeaderLink {
    final long job;

    private final Broker from;
    private final int leader;

    public LeaderLink(Broker from, int leader, long job) {
        this.from = from;
        this.leader = leader;
        this.job = job;
    }

    /** Sends frames of output. The future completes when there is room for more. */
    CompletableFuture<?> output(Payload frames) {
        return send(RankNews.OUTPUT_TOPIC, frames);
    }

    /** The future holds the leader's answer. */
    CompletableFuture<Payload> tell(RankNews news) {
        return send(RankNews.TOPIC, RankNewsCodec.encode(news));
    }

    /** The loop makes the request, because a busy tree would keep any other caller waiting, and with it every rank. */
    private CompletableFuture<Payload> send(String topic, Payload message) {
        return CompletableFuture.completedFuture(message)
                .thenComposeAsync(it -> from.request(leader, topic, it, Broker.NO_DEADLINE), from);
    }
}
