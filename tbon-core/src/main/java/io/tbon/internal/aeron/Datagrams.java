package io.tbon.internal.aeron;

import io.tbon.internal.wire.Traffic;
import io.tbon.spi.BatchCipher;
import io.tbon.spi.BatchSocket;
import io.tbon.spi.FastPath;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** What the sockets of one process share: the seal, the buffers, and what is counted. */
final class Datagrams implements AutoCloseable {
    final FastPath fastPath;
    final Seal seal;
    final Traffic traffic;
    final Refusals refusals;
    final ByteBuffer slots = ByteBuffer.allocateDirect(BatchSocket.SLOTS * BatchSocket.SLOT_BYTES);
    final UnsafeBuffer received = new UnsafeBuffer(slots);
    final UnsafeBuffer opened;

    Datagrams(UdpSettings settings, Traffic traffic, Refusals refusals) {
        this.refusals = refusals;
        this.traffic = traffic;
        fastPath = settings.findFastPath();
        BatchCipher cipher = settings.cipher(fastPath);
        traffic.nativeCipher = !(cipher instanceof PlainCipher);
        seal = new Seal(cipher, settings.secret(), settings.neighbours());
        opened = new UnsafeBuffer(seal.opened);
    }

    @Override
    public void close() {
        seal.close();
    }
}
