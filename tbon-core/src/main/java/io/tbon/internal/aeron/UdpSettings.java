package io.tbon.internal.aeron;

import io.tbon.Secret;
import java.net.InetAddress;

/** How a process uses UDP. Ports of 0 mean any, and {@code neighbours} is how many processes it expects to talk to. */
public record UdpSettings(
        InetAddress address, int lowPort, int highPort, Secret secret, int neighbours, boolean withinProcess) {

    int portCount() {
        return highPort - lowPort + 1;
    }

    /** Large terms speed up large payloads, but each neighbour costs six of them in shared memory. */
    int termLength() {
        return neighbours <= 16 ? 1 << 20 : 1 << 18;
    }

    @Override
    public String toString() {
        return address.getHostAddress() + (lowPort == 0 ? "" : " to any of the ports " + lowPort + "-" + highPort);
    }
}
