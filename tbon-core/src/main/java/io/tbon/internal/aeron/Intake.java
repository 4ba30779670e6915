package io.tbon.internal.aeron;

import io.aeron.Image;
import io.aeron.driver.MediaDriver;
import io.aeron.logbuffer.FragmentHandler;
import io.tbon.Payload;
import io.tbon.internal.wire.Carrier;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** What has come from other processes and is not yet handed over. A pass visits only the streams that have brought something. */
final class Intake {
    private final LossMemory losses;
    private final Int2ObjectHashMap<UdpInlet> bySession = new Int2ObjectHashMap<>();
    private final ArrayDeque<UdpInlet> due = new ArrayDeque<>();
    private final ArrayDeque<Payload> datagrams = new ArrayDeque<>();

    Intake(LossMemory losses) {
        this.losses = losses;
    }

    /** The driver makes a stream first, and the client hears of it in the next cycle. */
    UdpInlet add(long id, int session, InetSocketAddress sender, int windowBytes) {
        UdpInlet inlet = new UdpInlet(id, sender, windowBytes, () -> forget(id, session));
        bySession.put(session, inlet);
        return inlet;
    }

    void onAvailable(Image image, MediaDriver.Context driver) {
        UdpInlet inlet = bySession.get(image.sessionId());
        if (inlet != null && inlet.id == image.correlationId()) {
            inlet.onAvailable(image, DriverInternals.image(driver, inlet.id));
            markDue(inlet);
        }
    }

    @Nullable
    UdpInlet inlet(int session) {
        return bySession.get(session);
    }

    void markDue(UdpInlet inlet) {
        if (!inlet.due) {
            inlet.due = true;
            due.add(inlet);
        }
    }

    void onDatagram(Payload datagram) {
        datagrams.add(datagram);
    }

    /** Returns 0 if there was nothing. */
    int deliver(FragmentHandler fragments, Carrier.Arrivals to, long nowNs) {
        int work = 0;
        for (UdpInlet inlet; (inlet = due.poll()) != null; work++) {
            inlet.due = false;
            if (inlet.read(fragments, nowNs)) {
                losses.onLoss(nowNs);
            }
        }
        for (Payload datagram; (datagram = datagrams.poll()) != null; work++) {
            to.onDatagram(datagram);
        }
        return work;
    }

    private void forget(long id, int session) {
        UdpInlet inlet = bySession.get(session);
        if (inlet != null && inlet.id == id) {
            bySession.remove(session);
        }
    }
}
