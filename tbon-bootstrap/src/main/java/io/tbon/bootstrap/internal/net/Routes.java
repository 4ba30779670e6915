package io.tbon.bootstrap.internal.net;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.channels.DatagramChannel;
import java.util.Collections;
import java.util.List;

/** Finds the address at which another host can reach this one, without trusting what this host's name resolves to. */
public final class Routes {
    private static final int ANY_PORT = 9;

    private Routes() {}

    /** The source address that the kernel would use towards the peer. Connecting a UDP socket sends nothing. */
    public static InetAddress towards(InetAddress peer) throws IOException {
        if (peer.isLoopbackAddress()) {
            return peer;
        }
        try (DatagramChannel probe = DatagramChannel.open()) {
            probe.connect(new InetSocketAddress(peer, ANY_PORT));
            return ((InetSocketAddress) probe.getLocalAddress()).getAddress();
        }
    }

    /**
     * The source address towards a host by name. A name without a route here may still be an alias that ssh knows, and
     * then the answer is this host's first outward address.
     */
    public static InetAddress towards(String host) throws IOException {
        for (InetAddress peer : resolve(host)) {
            try {
                return towards(peer);
            } catch (IOException noRoute) {
                // The host's next address may be of a family that has one.
            }
        }
        InetAddress chosen = InetAddress.getLoopbackAddress();
        for (NetworkInterface candidate : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            for (InetAddress address : Collections.list(candidate.getInetAddresses())) {
                if (candidate.isUp() && merit(address) > merit(chosen)) {
                    chosen = address;
                }
            }
        }
        return chosen;
    }

    private static List<InetAddress> resolve(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }

    private static int merit(InetAddress address) {
        if (address.isLoopbackAddress() || address.isLinkLocalAddress()) {
            return 0;
        }
        return address instanceof Inet4Address ? 2 : 1;
    }
}
