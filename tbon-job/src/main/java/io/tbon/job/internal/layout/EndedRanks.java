package io.tbon.job.internal.layout;

import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.job.RankStatus;
import io.tbon.job.internal.posix.Usage;
import io.tbon.job.internal.ranks.RankReport;
import io.tbon.pmi.RankMap;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;

/**
 * How ranks ended, in some ten bytes each. A host's name stands once before its ranks, each of which has its differences from the one before
 * as {@link Varints}. Tables can be joined end to end.
 */
public final class EndedRanks {
    private static final int NEVER_EXITED = -1;
    private static final int LOST = -2;

    private EndedRanks() {}

    public static Payload of(String host, List<RankReport> ranks) {
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        int rank = 0;
        int pid = 0;
        for (RankReport next : ranks) {
            Usage usage = next.usage();
            Varints.write(rows, next.rank() - rank, next.pid() - pid, next.exitCode(), usage.cpuMs(), usage.peakKib());
            rank = next.rank();
            pid = next.pid();
        }
        return table(host, rows);
    }

    /** For the ranks of a host that did not answer, which the job numbers from the first. */
    public static Payload lost(String host, int firstRank, int[] ranks) {
        ByteArrayOutputStream rows = new ByteArrayOutputStream();
        int rank = -firstRank;
        for (int next : ranks) {
            Varints.write(rows, next - rank, 0, LOST, 0, 0);
            rank = next;
        }
        return table(host, rows);
    }

    /** For a job of which nothing more has been heard. */
    public static Payload allLost(Overlay overlay, RankMap map) {
        PayloadWriter table = Payload.writer();
        for (int broker : map.brokers()) {
            table.append(lost(BrokerText.hostOf(overlay, broker), 0, map.ranksOn(broker)));
        }
        return table.build();
    }

    public static List<RankStatus> read(Payload table) {
        List<RankStatus> ranks = new ArrayList<>();
        for (PayloadReader hosts = table.reader(); hosts.hasRemaining(); ) {
            String host = hosts.getString();
            int rank = 0;
            long pid = 0;
            for (PayloadReader in = hosts.getPayload().reader(); in.hasRemaining(); ) {
                rank += (int) Varints.read(in);
                pid += Varints.read(in);
                int code = (int) Varints.read(in);
                ranks.add(new RankStatus(
                        rank,
                        host,
                        pid,
                        stateOf(code, pid),
                        code < 0 ? OptionalInt.empty() : OptionalInt.of(code),
                        false,
                        Duration.ofMillis(Varints.read(in)),
                        Varints.read(in) << 10));
            }
        }
        ranks.sort(Comparator.comparingInt(RankStatus::rank));
        return List.copyOf(ranks);
    }

    private static RankStatus.State stateOf(int code, long pid) {
        if (code == NEVER_EXITED) {
            return pid == 0 ? RankStatus.State.STARTING : RankStatus.State.LOST;
        }
        return code == LOST ? RankStatus.State.LOST : RankStatus.State.EXITED;
    }

    private static Payload table(String host, ByteArrayOutputStream rows) {
        PayloadWriter out = Payload.writer().putString(host);
        return out.putPayload(Payload.wrap(rows.toByteArray())).build();
    }
}
