package io.tbon.job.internal.output;

import io.tbon.Payload;
import java.util.ArrayList;
import java.util.List;

/** What the leader knows of the line that one rank is writing to one of its streams. */
final class RankStream {
    final int rank;

    /** The rank's host has seen it write nothing more for a moment. */
    boolean paused;
    /** The rank's host has seen it spend a second on this line. */
    boolean slow;

    long lastWriteNs;

    private List<Payload> held = new ArrayList<>();
    private int heldBytes;
    private long heldWeight;

    RankStream(int rank) {
        this.rank = rank;
    }

    /** Returns the length of the unfinished line, as far as that has not been shown. */
    int heldBytes() {
        return heldBytes;
    }

    /** Returns about what that costs the heap. */
    long heldWeight() {
        return heldWeight;
    }

    /** Copies, since a slice would keep its whole message alive. */
    void hold(Payload bytes) {
        held.add(Payload.wrap(bytes.toArray()));
        heldBytes += bytes.length();
        heldWeight += OutputQueue.weight(bytes);
    }

    Payload take() {
        Payload line = Payload.concat(held);
        held = new ArrayList<>();
        heldBytes = 0;
        heldWeight = 0;
        return line;
    }
}
