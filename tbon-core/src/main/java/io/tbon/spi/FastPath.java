package io.tbon.spi;

import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;

/**
 * Faster replacements for the JDK's cipher and sockets. An overlay uses the first provider that
 * {@link java.util.ServiceLoader} finds. Processes with and without one understand each other.
 */
public interface FastPath {
    /** Replaces nothing. */
    FastPath NONE = new FastPath() {};

    /** A new cipher, or null to use the JDK's. */
    default @Nullable BatchCipher cipher() {
        return null;
    }

    /** Takes over all reading from a bound channel that does not block, or returns null to leave that to the JDK. */
    default @Nullable BatchSocket socket(DatagramChannel channel) {
        return null;
    }
}
