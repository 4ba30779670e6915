package io.tbon.pmi.internal.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.Threads;
import io.tbon.pmi.internal.port.PortConnection;
import io.tbon.pmi.internal.port.SocketLoop;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The port of loopback that all of a process's jobs give as their PMIx server's, so that a job which never connects costs
 * no socket and no thread. Its thread reads whose each connection is, and hands it to that job.
 */
public final class PmixPort implements SocketLoop.Owner {
    private static final int MAX_HANDSHAKE_BYTES = 4096;
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Map<String, PmixJob> jobs = new ConcurrentHashMap<>();
    private final SocketLoop loop = new SocketLoop(this, true);

    /** A descriptor that is given up when there is no other, to learn which job has run out of them. */
    private @Nullable Closeable spare;

    /** Starts to listen, or throws. */
    public PmixPort(Threads threads) {
        loop.start(threads, "tbon-pmix");
        keepSpare();
    }

    public boolean isClosed() {
        return loop.isClosed();
    }

    public void close() {
        loop.close();
        dropSpare();
    }

    int number() {
        return loop.port();
    }

    void add(String namespace, PmixJob job) {
        jobs.put(namespace, job);
    }

    void remove(String namespace, PmixJob job) {
        jobs.remove(namespace, job);
        keepSpare();
    }

    @Override
    public void accepted(PortConnection link) {
        link.handleWith(new PortConnection.Handler() {
            private String handshake = "";

            @Override
            public void receive(byte[] bytes, int lengthBytes) {
                handshake += new String(bytes, 0, lengthBytes, ISO_8859_1);
                PmixJob job = jobNamedIn(handshake);
                if (job != null) {
                    link.trust();
                    link.handleWith(null);
                    job.admit(link, handshake.getBytes(ISO_8859_1));
                } else if (handshake.length() > MAX_HANDSHAKE_BYTES) {
                    link.close();
                }
            }

            @Override
            public void closed() {}
        });
    }

    @Override
    public int expectedRanks() {
        long ranks = 0;
        for (PmixJob job : jobs.values()) {
            ranks += job.expectedRanks();
        }
        return (int) Math.min(ranks, Integer.MAX_VALUE / 2);
    }

    /** Whose connection waits is not known, and no other job may fail for it. */
    @Override
    public void cannotAccept(IOException cause) {
        if (!dropSpare()) {
            LockSupport.parkNanos(RETRY_NS);
        }
    }

    @Override
    public void broke(IOException cause) {
        dropSpare();
        for (PmixJob job : jobs.values()) {
            job.broke(cause);
        }
    }

    /** A client's first message names its job, which a port scanner's does not. One job's name may hold another's. */
    private @Nullable PmixJob jobNamedIn(String handshake) {
        String longest = "";
        for (String name : jobs.keySet()) {
            if (name.length() > longest.length() && handshake.contains(name + '\0')) {
                longest = name;
            }
        }
        return jobs.get(longest);
    }

    private synchronized void keepSpare() {
        try {
            if (spare == null && !loop.isClosed()) {
                spare = new FileInputStream("/dev/null");
            }
        } catch (IOException e) {
            // The end of the next job frees some.
        }
    }

    private synchronized boolean dropSpare() {
        boolean had = spare != null;
        SocketLoop.closeQuietly(spare);
        spare = null;
        return had;
    }
}
