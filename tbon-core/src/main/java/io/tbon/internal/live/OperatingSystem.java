package io.tbon.internal.live;

import io.tbon.Threads;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;

/** What the operating system has to say. */
final class OperatingSystem {
    private OperatingSystem() {}

    /** Asks the kernel where it can, because the JDK also looks the name up, which can take seconds. */
    static String hostName() throws IOException {
        File kernel = new File("/proc/sys/kernel/hostname");
        if (!kernel.canRead()) {
            return InetAddress.getLocalHost().getHostName();
        }
        try (InputStream in = new FileInputStream(kernel)) {
            return new String(in.readNBytes(256), StandardCharsets.UTF_8).strip();
        }
    }

    /** The root cause, with the limit to raise if it is one. */
    static String explain(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String message = Threads.explain(cause);
        return message.contains("Too many open files") ? "too many open files; raise ulimit -n" : message;
    }
}
