package io.tbon.internal.aeron;

import io.aeron.ExclusivePublication;
import io.aeron.protocol.DataHeaderFlyweight;
import io.tbon.internal.wire.Carrier;
import org.agrona.DirectBuffer;

/** The client's end of one outgoing stream. */
abstract class AeronOutlet implements Carrier.Outlet {
    final ExclusivePublication publication;
    private final int frameBytes;

    AeronOutlet(ExclusivePublication publication, int frameBytes) {
        this.publication = publication;
        this.frameBytes = frameBytes;
    }

    /** The driver has to send what was taken, or to make room for what was not. */
    abstract void onOffer(boolean taken);

    @Override
    public int maxMessageLength() {
        return frameBytes - DataHeaderFlyweight.HEADER_LENGTH;
    }

    @Override
    public boolean offer(DirectBuffer header, DirectBuffer bytes, int offset, int length) {
        long result = publication.offer(header, 0, header.capacity(), bytes, offset, length);
        if (result == ExclusivePublication.ADMIN_ACTION) {
            result = publication.offer(header, 0, header.capacity(), bytes, offset, length); // The term has turned.
        }
        onOffer(result > 0);
        return result > 0;
    }

    @Override
    public void close() {
        publication.revoke(); // A close would keep it until a peer that may be dead has taken everything.
    }
}
