package io.tbon.internal.aeron;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.exceptions.AeronException;
import io.aeron.logbuffer.FragmentHandler;
import io.tbon.internal.broker.Traffic;
import io.tbon.internal.wire.Carrier;
import io.tbon.internal.wire.Wire;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.agrona.CloseHelper;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/**
 * A process's media driver and streams: one IPC stream that its brokers share, one UDP subscription, and a publication
 * for each process that it sends to. It starts only what the layout needs, which for a lone broker is nothing.
 */
public final class AeronCarrier implements Carrier, AutoCloseable {
    private static final int STREAM = 1;
    private static final int FRAGMENTS_A_POLL = 64;

    private final ArrayDeque<AutoCloseable> resources = new ArrayDeque<>();
    private final List<Subscription> subscriptions = new ArrayList<>();
    private final List<AeronOutlet> outlets = new ArrayList<>();
    private final boolean udpWithinProcess;
    private @Nullable MediaDriver driver;
    private @Nullable Aeron client;
    private @Nullable Sockets sockets;
    private @Nullable Selector selector;
    private @Nullable Throwable fault;
    private String address = "";
    private long nanosUntilProbe = Long.MAX_VALUE;

    public AeronCarrier(boolean ipc, @Nullable UdpSettings udp, Traffic traffic) throws IOException {
        udpWithinProcess = udp != null && udp.withinProcess();
        try {
            if (ipc || udp != null) {
                start(ipc, udp, traffic);
            }
        } catch (IOException | RuntimeException e) {
            close();
            LangUtil.rethrowUnchecked(fault != null ? fault : e);
        }
    }

    /** What to sleep on, if there are sockets. */
    public @Nullable Selector selector() {
        return selector;
    }

    public long nanosUntilProbe() {
        return nanosUntilProbe;
    }

    public static FragmentHandler handlerFor(Wire wire) {
        return (buffer, offset, length, header) ->
                wire.onMessage(((Image) header.context()).correlationId(), buffer, offset, length);
    }

    /** Drives the driver and the client once, and hands over what has arrived. It throws what either reported. */
    public int doWork(FragmentHandler handler) {
        if (driver == null || client == null) {
            return 0;
        }
        if (sockets != null) {
            tendOutlets(sockets);
        }
        int work = driver.sharedAgentInvoker().invoke()
                + client.conductorAgentInvoker().invoke();
        for (int i = 0; i < subscriptions.size(); i++) {
            work += subscriptions.get(i).poll(handler, FRAGMENTS_A_POLL);
        }
        Throwable reported = fault;
        if (reported != null) {
            fault = null;
            LangUtil.rethrowUnchecked(reported);
        }
        return work;
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    public Outlet openLocal() {
        return udpWithinProcess ? open(address) : publish(CommonContext.IPC_CHANNEL, null, false);
    }

    @Override
    public Outlet open(String peerAddress) {
        URI parsed = URI.create("//" + peerAddress);
        InetSocketAddress peer = new InetSocketAddress(parsed.getHost(), parsed.getPort());
        boolean sameHost = peer.getAddress().isLoopbackAddress()
                || peer.getAddress().equals(Objects.requireNonNull(sockets).address());
        int mtu = sameHost ? Driver.LOCAL_MTU : Driver.NETWORK_MTU;
        return publish("aeron:udp?endpoint=" + peerAddress + "|mtu=" + mtu, peer, !sameHost);
    }

    @Override
    public void close() {
        while (!resources.isEmpty()) {
            CloseHelper.quietClose(resources.pop());
        }
        driver = null;
    }

    private void start(boolean ipc, @Nullable UdpSettings udp, Traffic traffic) throws IOException {
        // The JDK's cryptography is as slow to start as the driver, so it starts meanwhile.
        CompletableFuture<Seal> seal = udp == null
                ? null
                : CompletableFuture.supplyAsync(
                        () -> new Seal(udp.secret()), task -> new Thread(task, "tbon-cipher").start());
        long streamEnds = 1 + (udp == null ? 0 : 2L * udp.neighbours());
        DriverDirectory directory = own(new DriverDirectory(
                DriverDirectory.sharedMemory(), Driver.FIXED_BYTES + 3 * streamEnds * Driver.TERM_LENGTH));
        MediaDriver.Context context = Driver.context(directory.driverPath(), this::onError);
        if (udp != null && seal != null) {
            Driver.fitUdp(context);
            selector = own(Selector.open());
            sockets = new Sockets(udp, seal, selector, traffic);
            sockets.install(context);
        }
        driver = own(MediaDriver.launch(context));
        Driver.dropUnusedPages(context);
        client = own(Driver.connect(driver, this::onError));
        if (ipc) {
            subscriptions.add(client.addSubscription(CommonContext.IPC_CHANNEL, STREAM));
        }
        if (udp != null) {
            String host = udp.address().getHostAddress();
            Subscription inbound = client.addSubscription(
                    "aeron:udp?endpoint=" + (host.contains(":") ? "[" + host + "]" : host) + ":0", STREAM);
            subscriptions.add(inbound);
            while (inbound.resolvedEndpoint() == null) {
                doWork((buffer, offset, length, header) -> {});
            }
            address = inbound.resolvedEndpoint();
        }
    }

    private Outlet publish(String channel, @Nullable InetSocketAddress peer, boolean probes) {
        try {
            AeronOutlet outlet = new AeronOutlet(
                    Objects.requireNonNull(client).addExclusivePublication(channel, STREAM), peer, probes);
            outlets.add(outlet);
            return outlet;
        } catch (AeronException e) {
            Throwable cause = fault;
            fault = null;
            throw cause instanceof RuntimeException original ? original : e;
        }
    }

    private void tendOutlets(Sockets udp) {
        long nowNs = System.nanoTime();
        nanosUntilProbe = Long.MAX_VALUE;
        for (int i = outlets.size() - 1; i >= 0; i--) {
            AeronOutlet outlet = outlets.get(i);
            if (outlet.isClosed()) {
                outlets.remove(i);
            } else {
                outlet.unreachable |=
                        !udp.unreachable().isEmpty() && udp.unreachable().contains(outlet.peer);
                nanosUntilProbe = Math.min(nanosUntilProbe, outlet.probe(nowNs, udp.hasLostPackets()));
            }
        }
        udp.unreachable().clear();
    }

    private void onError(Throwable error) {
        boolean warning = error instanceof AeronException known && known.category() == AeronException.Category.WARN;
        if (fault == null && !warning) {
            fault = error;
        }
    }

    private <T extends AutoCloseable> T own(T resource) {
        resources.push(resource);
        return resource;
    }
}
