package io.tbon.perf.replay.internal.stage;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.codegen.Message;
import io.tbon.perf.replay.internal.trace.TracedJob;
import java.util.stream.IntStream;

/**
 * What every broker of a job must know about it.
 *
 * @param hosts each rank's broker in four bytes, kept packed so that the brokers of a process share one copy
 */
@Message
record RankPlacement(long job, double flopsPerSecond, Payload hosts) {
    static RankPlacement of(long id, TracedJob job, int brokers, double flopsPerSecond) {
        PayloadWriter hosts = Payload.writer();
        for (int rank = 0; rank < job.traces().size(); rank++) {
            hosts.putInt(job.hosts().isEmpty() ? rank % brokers : job.hosts().get(rank));
        }
        return new RankPlacement(id, flopsPerSecond, hosts.build());
    }

    int ranks() {
        return hosts.length() / Integer.BYTES;
    }

    int brokerOf(int rank) {
        return hosts.buffer().getInt(rank * Integer.BYTES);
    }

    BrokerSet brokers() {
        return BrokerSet.of(IntStream.range(0, ranks()).map(this::brokerOf).toArray());
    }
}
