package io.tbon.internal.aeron;

import io.aeron.ExclusivePublication;
import io.aeron.driver.NetworkPublication;
import io.aeron.logbuffer.LogBufferDescriptor;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;

/**
 * One stream to another process. A receiver notices a lost packet only when a later one arrives. So until it has reported that it
 * has everything, it gets probes, which are Aeron's heartbeats at times of our own, and it answers each with a report.
 */
final class UdpOutlet extends AeronOutlet {
    /** On a network that has lately lost a packet. On a clean one such probes would be most of the traffic. */
    private static final long EARLY_PROBE_NS = 1_000_000;

    private static final long FIRST_PROBE_NS = 32_000_000;
    private static final long LONGEST_PROBE_NS = 128_000_000;

    /** A path on which the same bytes get lost this often may be one that drops batches. */
    private static final int FAILURES_UNTIL_SINGLY = 3;

    private final NetworkPublication driver;
    private final SendEndpoint endpoint;
    private final Outlets all;
    private final Resends resends = new Resends();
    private boolean due;
    private boolean full;
    private boolean closed;
    private long sent;
    private long reported = -1;
    private boolean probing;
    private long probeAfterNs;
    private long probeAtNs;

    UdpOutlet(ExclusivePublication publication, NetworkPublication driver, SendEndpoint endpoint, Outlets all) {
        super(publication, endpoint.datagramBytes);
        this.driver = driver;
        this.endpoint = endpoint;
        this.all = all;
    }

    @Override
    void onOffer(boolean taken) {
        full |= !taken;
        markDue();
    }

    @Override
    public void close() {
        closed = true;
        probing = false;
        endpoint.remove(this);
        all.remove(this);
        super.close();
    }

    /** Sends what the receiver's window allows, and returns 0 if nothing changed. */
    int send(long nowNs) {
        due = false;
        if (closed) {
            return 0;
        }
        long before = sent;
        sent = endpoint.sendFrom(driver, nowNs);
        int work = full ? DriverInternals.makeRoom(driver) : 0;
        full = false;
        if (sent == before) {
            return work;
        }
        probeSoon(nowNs);
        return 1;
    }

    void onStatus(StatusMessageFlyweight status, long nowNs) {
        long before = reported;
        reported = status.flags() == 0 ? positionOf(status.consumptionTermId(), status.consumptionTermOffset()) : -1;
        resends.onArrivedUpTo(reported, nowNs);
        if (reported == sent) {
            probing = false;
        } else if (reported > before || !probing) {
            probeSoon(nowNs);
        }
        markDue();
    }

    void onNak(NakFlyweight nak, long nowNs) {
        all.losses.onLoss(nowNs);
        long from = positionOf(nak.termId(), nak.termOffset());
        if (resends.onRequest(from, from + nak.length(), nowNs)) {
            endpoint.resendFrom(driver, nak, resends.failures() >= FAILURES_UNTIL_SINGLY);
            probeSoon(nowNs);
        }
    }

    /** Probes draw either another refusal or a report. */
    void onRefusal(long nowNs) {
        if (!probing) {
            probeSoon(nowNs);
        }
    }

    /** Whether the receiver has reported that it has all. */
    boolean isSilent() {
        return !probing && reported == sent;
    }

    /** Sends a probe if one is due. */
    void probe(long nowNs) {
        if (!probing) {
            return;
        }
        if (nowNs - probeAtNs >= 0) {
            endpoint.probe(publication, sent);
            probeAfterNs = Math.min(2 * probeAfterNs, LONGEST_PROBE_NS);
            probeAtNs = nowNs + probeAfterNs;
        }
        all.probeBy(probeAtNs);
    }

    /** Early probes would only burden a crowded host. */
    private void probeSoon(long nowNs) {
        probing = true;
        probeAfterNs =
                endpoint.onThisHost ? LONGEST_PROBE_NS : all.losses.isLossy(nowNs) ? EARLY_PROBE_NS : FIRST_PROBE_NS;
        probeAtNs = nowNs + probeAfterNs;
        all.probeBy(probeAtNs);
    }

    private void markDue() {
        if (!due) {
            due = true;
            all.markDue(this);
        }
    }

    private long positionOf(int termId, int termOffset) {
        return LogBufferDescriptor.computePosition(
                termId, termOffset, publication.positionBitsToShift(), publication.initialTermId());
    }
}
