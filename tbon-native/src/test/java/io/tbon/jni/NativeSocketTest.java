package io.tbon.jni;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.spi.BatchSocket;
import io.tbon.testkit.Needs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeSocketTest {
    private static final int EACH = 1000;
    private static final int LENGTH = 40 * EACH + 7;

    private final ByteBuffer batch = ByteBuffer.allocateDirect(LENGTH);
    private final ByteBuffer slots = ByteBuffer.allocateDirect(BatchSocket.SLOTS * BatchSocket.SLOT_BYTES);

    NativeSocketTest() {
        new Random(1).ints(LENGTH).forEach(number -> batch.put((byte) number));
        batch.clear();
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "::1"})
    void aBatchArrivesWithItsCutAndItsSender(String host) throws IOException {
        Needs.that(NetworkInterface.getByInetAddress(InetAddress.getByName(host)) != null, "the address " + host);
        try (DatagramChannel there = bound(host);
                DatagramChannel here = bound(host).connect(there.getLocalAddress())) {
            BatchSocket receiver = socket(there);

            assertThat(socket(here).send(batch, 0, LENGTH, EACH)).isTrue();

            ByteBuffer arrived = ByteBuffer.allocate(LENGTH);
            while (arrived.hasRemaining() && !Thread.currentThread().isInterrupted()) {
                for (int slot = 0, count = receiver.receive(slots); slot < count; slot++) {
                    assertThat(receiver.datagramBytes(slot)).isEqualTo(Math.min(EACH, arrived.remaining()));
                    assertThat(receiver.sender(slot)).isEqualTo(here.getLocalAddress());
                    arrived.put(slots.slice(slot * BatchSocket.SLOT_BYTES, receiver.length(slot)));
                }
            }
            assertThat(arrived.flip()).isEqualTo(batch);
        }
    }

    @Test
    void theJdksSocketGetsABatchAsSingleDatagrams() throws IOException {
        try (DatagramChannel there = bound("127.0.0.1");
                DatagramChannel here = bound("127.0.0.1").connect(there.getLocalAddress())) {
            socket(here).send(batch, 0, LENGTH, EACH);

            there.configureBlocking(true);
            for (int at = 0; at < LENGTH; at += EACH) {
                there.receive(slots.clear());
                assertThat(slots.flip()).isEqualTo(batch.slice(at, Math.min(EACH, LENGTH - at)));
            }
        }
    }

    @Test
    void aBatchThatTheKernelRefusesAClosedPortAndAClosedChannelAreEachReported() throws IOException {
        DatagramChannel there = bound("127.0.0.1");
        BatchSocket socket;
        try (DatagramChannel here = bound("127.0.0.1").connect(there.getLocalAddress())) {
            there.close();
            socket = socket(here);

            assertThat(socket.send(batch, 0, LENGTH, 10)).as("4,001 segments").isFalse();
            socket.send(batch, 0, EACH, EACH);
            await().untilAsserted(() ->
                    assertThatThrownBy(() -> socket.receive(slots)).isInstanceOf(PortUnreachableException.class));
        }
        assertThatThrownBy(() -> socket.receive(slots)).isInstanceOf(ClosedChannelException.class);
    }

    private static BatchSocket socket(DatagramChannel channel) {
        BatchSocket socket = new NativePath().socket(channel);
        Needs.that(socket != null, "a C compiler and Linux 4.18");
        return socket;
    }

    private static DatagramChannel bound(String host) throws IOException {
        DatagramChannel channel = DatagramChannel.open().bind(new InetSocketAddress(host, 0));
        channel.configureBlocking(false);
        return channel;
    }
}
