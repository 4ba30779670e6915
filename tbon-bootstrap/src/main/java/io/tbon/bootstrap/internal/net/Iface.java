package io.tbon.bootstrap.internal.net;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user's choice of network: an interface's name, or a subnet such as {@code 10.1.0.0/16} or {@code fd00::/64}. */
public final class Iface {
    private final String text;
    private final byte @Nullable [] subnet;
    private final int prefixBits;

    /** Throws {@link IllegalArgumentException} for a malformed subnet. */
    public Iface(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("the interface's name is empty");
        }
        this.text = text;
        int slash = text.indexOf('/');
        try {
            if (slash >= 0 && !ThisHost.isAddress(text.substring(0, slash))) {
                throw new UnknownHostException(text);
            }
            subnet = slash < 0
                    ? null
                    : InetAddress.getByName(text.substring(0, slash)).getAddress();
            prefixBits = slash < 0 ? 0 : Integer.parseInt(text.substring(slash + 1));
        } catch (UnknownHostException | NumberFormatException e) {
            throw new IllegalArgumentException("'" + text + "' is not a subnet such as 10.1.0.0/16", e);
        }
        if (subnet != null && (prefixBits < 0 || prefixBits > 8 * subnet.length)) {
            throw new IllegalArgumentException("the prefix of " + text + " must be from 0 to " + 8 * subnet.length);
        }
    }

    /** This host's address on the network; of the parent's family, or else IPv4, where it has several. */
    public InetAddress address(@Nullable InetAddress parent) throws IOException {
        boolean wantIpv4 = parent == null || parent instanceof Inet4Address;
        InetAddress chosen = null;
        List<String> offered = new ArrayList<>();
        for (NetworkInterface candidate : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            for (InetAddress scoped : Collections.list(candidate.getInetAddresses())) {
                // An IPv6 scope is this host's own name for the link, and means nothing to a peer.
                InetAddress address = InetAddress.getByAddress(scoped.getAddress());
                if (!candidate.isUp() || (address.isLinkLocalAddress() && !(address instanceof Inet4Address))) {
                    continue;
                }
                offered.add(candidate.getName() + " " + address.getHostAddress());
                if (matches(candidate.getName(), address.getAddress())
                        && (chosen == null || chosen instanceof Inet4Address != wantIpv4)) {
                    chosen = address;
                }
            }
        }
        if (chosen == null) {
            throw new IOException("no interface matches " + text + "; it has " + String.join(", ", offered));
        }
        return chosen;
    }

    @Override
    public String toString() {
        return text;
    }

    boolean matches(String interfaceName, byte[] address) {
        if (subnet == null) {
            return interfaceName.equals(text);
        }
        boolean inside = address.length == subnet.length;
        for (int bit = 0; inside && bit < prefixBits; bit++) {
            inside = ((address[bit / 8] ^ subnet[bit / 8]) & (0x80 >> (bit % 8))) == 0;
        }
        return inside;
    }
}
