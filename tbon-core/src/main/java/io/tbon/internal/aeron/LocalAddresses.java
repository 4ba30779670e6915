package io.tbon.internal.aeron;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The addresses on which a process listens, and which of them it sends from to each peer. */
public final class LocalAddresses {
    private static final int ANY_PORT = 9;
    private static final int MOST_REMEMBERED = 4096;

    private final List<InetAddress> own;
    private final Map<InetAddress, Integer> byPeer = new HashMap<>();

    LocalAddresses(List<InetAddress> own) {
        this.own = own;
    }

    /** The address that the kernel would send from, or null without a route. Connecting a datagram socket sends nothing. */
    public static @Nullable InetAddress sourceTowards(InetAddress peer) {
        try (DatagramChannel probe = DatagramChannel.open()) {
            return ((InetSocketAddress)
                            probe.connect(new InetSocketAddress(peer, ANY_PORT)).getLocalAddress())
                    .getAddress();
        } catch (IOException | UnsupportedAddressTypeException noRoute) {
            return null;
        }
    }

    /** The position of the address on the route to the peer, or else 0. With several addresses it is negative if there is no route. */
    int indexTowards(InetAddress peer) {
        Integer known = own.size() == 1 ? Integer.valueOf(0) : byPeer.get(peer);
        if (known != null) {
            return known;
        }
        InetAddress source = sourceTowards(peer);
        if (source == null) {
            return -1;
        }
        if (byPeer.size() == MOST_REMEMBERED) {
            byPeer.clear();
        }
        int index = Math.max(0, own.indexOf(source));
        byPeer.put(peer, index);
        return index;
    }

    InetAddress towards(InetAddress peer) {
        return own.get(Math.max(0, indexTowards(peer)));
    }
}
