package io.tbon.internal.aeron;

import io.tbon.Secret;
import java.net.InetAddress;

/** How a process uses UDP. Ports of 0 mean any, and {@code neighbours} is how many processes it expects to talk to. */
public record UdpSettings(
        InetAddress address, int lowPort, int highPort, Secret secret, int neighbours, boolean withinProcess) {

    int portCount() {
        return highPort - lowPort + 1;
    }

    @Override
    public String toString() {
        return address.getHostAddress() + (lowPort == 0 ? "" : " to any of the ports " + lowPort + "-" + highPort);
    }
}
