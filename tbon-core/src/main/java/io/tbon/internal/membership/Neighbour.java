package io.tbon.internal.membership;

import io.tbon.internal.control.Control.Heartbeat;
import io.tbon.internal.control.Control.LinkReport;
import io.tbon.internal.control.Identity;
import io.tbon.internal.control.Trouble;
import org.jspecify.annotations.Nullable;

/** A process to which this one has a link, for as long as that link lasts, and how well the link works. */
public final class Neighbour {
    boolean below;
    boolean closed;
    boolean hasSpoken;
    boolean refused;

    /** Why the link could not be opened or has broken, or the empty string. */
    String fault = "";

    /** Whether opening it again may help. */
    boolean faultMayPass;

    private final Identity identity;
    private long heardNs;

    /** Since when this end has sent heartbeats without a pause. The other cannot have missed them for longer than that. */
    private long speakingSinceNs;

    private long deafNs;
    private boolean down;
    private @Nullable Heartbeat unchecked;
    private long lastReadHere;
    private long lastReadThere;
    private int beatsStuckInbound;
    private int beatsStuckOutbound;

    Neighbour(Identity identity, long nowNs) {
        this.identity = identity;
        heardNs = nowNs;
        speakingSinceNs = nowNs;
    }

    public int process() {
        return identity.process();
    }

    public Identity identity() {
        return identity;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Whether at the last beat the link had been failing for so long that a root would have lost or moved one end. */
    public boolean isDown() {
        return down;
    }

    void onHeartbeat(Heartbeat heartbeat, long nowNs) {
        unchecked = heartbeat;
        hasSpoken = true;
        refused = false;
        heardNs = nowNs;
        deafNs = heartbeat.deafNs();
    }

    /** This process did not run for so long, which is not the neighbour's fault. */
    void forgive(long pauseNs, long nowNs) {
        heardNs = Math.min(nowNs, heardNs + pauseNs);
        speakingSinceNs = nowNs;
    }

    long silentNs(long nowNs) {
        return nowNs - heardNs;
    }

    /** Called once a beat, with the lengths of the two streams at this end. */
    void checkStreams(long writtenHere, long readHere, long nowNs) {
        if (readHere != lastReadHere) {
            lastReadHere = readHere;
            beatsStuckInbound = 0;
            heardNs = nowNs; // On a congested path, heartbeats are dropped and data is sent again.
        } else if (unchecked != null) {
            beatsStuckInbound = unchecked.writtenBytes() > readHere ? beatsStuckInbound + 1 : 0;
        }
        if (unchecked != null) {
            boolean stuck = unchecked.readBytes() == lastReadThere && writtenHere > lastReadThere;
            beatsStuckOutbound = stuck ? beatsStuckOutbound + 1 : 0;
            lastReadThere = unchecked.readBytes();
            unchecked = null;
        }
    }

    /** Of several troubles it names the one that explains the others. */
    LinkReport report(Rules rules, long nowNs) {
        long silentNs = silentNs(nowNs);
        long unheardNs = Math.min(deafNs, nowNs - speakingSinceNs);
        long stuckNs = Math.max(beatsStuckInbound, beatsStuckOutbound) * rules.beatNs();
        down = Math.max(silentNs, Math.max(unheardNs, stuckNs)) > rules.lostAfterNs();
        if (!fault.isEmpty() || refused) {
            return report(refused ? Trouble.REFUSED : Trouble.FAULT, 0);
        } else if (silentNs > rules.slowAfterNs()) {
            return report(Trouble.SILENT, silentNs);
        } else if (unheardNs > rules.slowAfterNs()) {
            return report(Trouble.DEAF, unheardNs);
        }
        return stuckNs > rules.slowAfterNs() ? report(Trouble.STUCK, stuckNs) : report(Trouble.NONE, 0);
    }

    private LinkReport report(Trouble trouble, long downNs) {
        return new LinkReport(process(), identity.life(), trouble, downNs, fault);
    }
}
