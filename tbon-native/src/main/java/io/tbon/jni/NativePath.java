package io.tbon.jni;

import io.tbon.spi.BatchCipher;
import io.tbon.spi.BatchSocket;
import io.tbon.spi.FastPath;
import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;

/** OpenSSL's cipher and Linux's batches of datagrams, each where this host has it. */
public final class NativePath implements FastPath {
    /** Loads nothing yet. */
    public NativePath() {}

    @Override
    public @Nullable BatchCipher cipher() {
        return JniLibrary.isLoaded() ? NativeCipher.orNull() : null;
    }

    @Override
    public @Nullable BatchSocket socket(DatagramChannel channel) {
        return JniLibrary.isLoaded() ? NativeSocket.orNull(channel) : null;
    }
}
