package io.tbon.internal.aeron;

import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.PortManager;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.driver.media.UdpChannelTransport;
import io.aeron.exceptions.AeronException;
import io.aeron.protocol.NakFlyweight;
import io.tbon.LimitException;
import io.tbon.internal.broker.Traffic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/**
 * The media driver's sockets, changed in four ways: they bind to one address and range of ports, wake the loop's
 * selector, carry only sealed datagrams, and report the "port unreachable" that Aeron would swallow.
 */
final class Sockets implements PortManager {
    /** A firewall that is being reloaded refuses for a moment too. Any word from the peer starts the count again. */
    private static final long REFUSALS_MEAN_DEATH_NS = 200_000_000;

    private final Map<InetSocketAddress, Long> refusedSinceNs = new HashMap<>();
    private final UdpSettings settings;
    private final CompletableFuture<Seal> seal;
    private final Selector selector;
    private final Traffic traffic;
    private final Set<InetSocketAddress> unreachable = new HashSet<>();
    private int portsTried;
    private boolean lostPackets;

    Sockets(UdpSettings settings, CompletableFuture<Seal> seal, Selector selector, Traffic traffic) {
        this.settings = settings;
        this.seal = seal;
        this.selector = selector;
        this.traffic = traffic;
    }

    void install(MediaDriver.Context driver) {
        driver.senderPortManager(this)
                .receiverPortManager(this)
                .sendChannelEndpointSupplier(Outbound::new)
                .receiveChannelEndpointSupplier(Inbound::new);
    }

    InetAddress address() {
        return settings.address();
    }

    /** The addresses at which nobody listens, for the caller to take. */
    Set<InetSocketAddress> unreachable() {
        return unreachable;
    }

    /** Whether any receiver has asked for a packet again. */
    boolean hasLostPackets() {
        return lostPackets;
    }

    @Override
    public InetSocketAddress getManagedPort(UdpChannel channel, InetSocketAddress ignored) {
        return new InetSocketAddress(settings.address(), settings.lowPort() + portsTried++ % settings.portCount());
    }

    @Override
    public void freeManagedPort(InetSocketAddress freed) {}

    /** Binding is the only sure test of a port that other processes share the range with. */
    private InetSocketAddress bind(UdpChannelTransport socket, Runnable attempt) {
        for (int left = settings.portCount(); ; left--) {
            try {
                attempt.run();
                socket.receiveDatagramChannel().register(selector, SelectionKey.OP_READ);
                return (InetSocketAddress) socket.receiveDatagramChannel().getLocalAddress();
            } catch (AeronException e) {
                if (!(e.getCause() instanceof BindException cause)) {
                    throw e;
                }
                if (left == 1) {
                    throw new LimitException("cannot bind " + settings + ": " + cause.getMessage());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Returns the length that Aeron expects. Any error but "port unreachable" is a loss, and silence the verdict. */
    private int send(DatagramChannel channel, ByteBuffer datagram, InetSocketAddress receiver) {
        int length = datagram.remaining();
        try {
            ByteBuffer sealed = seal.join().seal(datagram, receiver);
            return (channel.isConnected() ? channel.write(sealed) : channel.send(sealed, receiver)) > 0 ? length : 0;
        } catch (PortUnreachableException e) {
            onRefusal(receiver);
            return length;
        } catch (IOException e) {
            return length;
        }
    }

    private @Nullable InetSocketAddress receive(
            DatagramChannel channel,
            ByteBuffer datagram,
            @Nullable InetSocketAddress local,
            @Nullable InetSocketAddress peer) {
        try {
            InetSocketAddress sender = (InetSocketAddress) channel.receive(datagram.clear());
            if (sender == null) {
                return null;
            }
            if (seal.join().open(datagram, Objects.requireNonNull(local))) {
                refusedSinceNs.remove(sender);
                return sender;
            }
            traffic.onDatagramRejected();
            return null;
        } catch (PortUnreachableException e) {
            onRefusal(Objects.requireNonNull(peer));
            return null;
        } catch (IOException e) {
            return null; // Such as "no route to host", which may pass.
        }
    }

    private void onRefusal(InetSocketAddress peer) {
        long nowNs = System.nanoTime();
        Long sinceNs = refusedSinceNs.putIfAbsent(peer, nowNs);
        if (sinceNs != null && nowNs - sinceNs >= REFUSALS_MEAN_DEATH_NS) {
            refusedSinceNs.remove(peer);
            unreachable.add(peer);
        }
    }

    private final class Outbound extends SendChannelEndpoint {
        private @Nullable InetSocketAddress local;

        Outbound(UdpChannel channel, AtomicCounter status, MediaDriver.Context driver) {
            super(channel, status, driver);
        }

        @Override
        public void openDatagramChannel(AtomicCounter status) {
            local = bind(this, () -> super.openDatagramChannel(null));
        }

        @Override
        public int send(ByteBuffer datagram) {
            return Sockets.this.send(sendDatagramChannel, datagram, connectAddress);
        }

        @Override
        public int send(ByteBuffer datagram, InetSocketAddress receiver) {
            return Sockets.this.send(sendDatagramChannel, datagram, receiver);
        }

        @Override
        public @Nullable InetSocketAddress receive(ByteBuffer datagram) {
            return Sockets.this.receive(receiveDatagramChannel, datagram, local, connectAddress);
        }

        @Override
        public void onNakMessage(NakFlyweight nak, UnsafeBuffer buffer, int length, InetSocketAddress sender) {
            lostPackets = true;
            super.onNakMessage(nak, buffer, length, sender);
        }
    }

    private final class Inbound extends ReceiveChannelEndpoint {
        private @Nullable InetSocketAddress local;

        Inbound(UdpChannel channel, DataPacketDispatcher dispatcher, AtomicCounter status, MediaDriver.Context driver) {
            super(channel, dispatcher, status, driver);
        }

        @Override
        public void openDatagramChannel(AtomicCounter status) {
            local = bind(this, () -> super.openDatagramChannel(null));
        }

        @Override
        public int sendTo(ByteBuffer datagram, InetSocketAddress receiver) {
            return Sockets.this.send(sendDatagramChannel, datagram, receiver);
        }

        @Override
        public @Nullable InetSocketAddress receive(ByteBuffer datagram) {
            return Sockets.this.receive(receiveDatagramChannel, datagram, local, null);
        }
    }
}
