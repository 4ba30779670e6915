package io.tbon.internal.live;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;

/** A process and where it listens, written as {@code tbon://ADDRESS:PORT/PROCESS}. */
record Contact(int process, String address) {
    private static final String SCHEME = "tbon";

    static Contact of(URI uri) {
        try {
            if (SCHEME.equals(uri.getScheme())
                    && uri.getPort() > 0
                    && uri.getPath().length() > 1) {
                return new Contact(Integer.parseUnsignedInt(uri.getPath().substring(1)), uri.getAuthority());
            }
            throw new IllegalArgumentException(complaint(uri));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(complaint(uri), e);
        }
    }

    URI toUri() {
        return URI.create(SCHEME + "://" + address + "/" + process);
    }

    /** Connecting a datagram socket sends nothing, but makes the kernel choose the route. */
    InetAddress routeFromHere() throws IOException {
        try (DatagramSocket socket = new DatagramSocket()) {
            socket.connect(new InetSocketAddress(toUri().getHost(), toUri().getPort()));
            return socket.getLocalAddress();
        }
    }

    private static String complaint(URI uri) {
        return "'" + uri + "' is not an overlay's URI, such as tbon://127.0.0.1:4000/0";
    }
}
