package io.tbon.internal.aeron;

import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import java.nio.ByteBuffer;
import org.agrona.collections.Long2LongHashMap;

/**
 * Tells which status messages need not be sent. Aeron reports five times a second how much of each stream it has. A sender
 * that has missed the report goes on with its probes, so one that is silent needs no repeat.
 */
final class StatusFilter {
    private static final long NONE = -1;
    private static final int SPARE_STREAMS = 256;

    private final StatusMessageFlyweight status = new StatusMessageFlyweight();
    /** By session, the last report of each stream whose sender has been silent since. */
    private final Long2LongHashMap reported = new Long2LongHashMap(NONE);

    private final int mostStreams;

    StatusFilter(int neighbours) {
        mostStreams = 2 * neighbours + SPARE_STREAMS;
    }

    void onHeard(int session) {
        reported.remove(session);
    }

    boolean isNeedless(ByteBuffer datagram) {
        status.wrap(datagram, datagram.position(), datagram.remaining());
        if (status.headerType() != HeaderFlyweight.HDR_TYPE_SM || status.flags() != 0) {
            return false;
        }
        if (reported.size() > mostStreams) {
            reported.clear(); // Most are of streams that have ended, and the rest cost one repeat each.
        }
        long place = (long) status.consumptionTermId() << Integer.SIZE | status.consumptionTermOffset();
        return reported.put(status.sessionId(), place) == place;
    }
}
