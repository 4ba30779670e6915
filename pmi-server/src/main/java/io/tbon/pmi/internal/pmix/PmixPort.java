package io.tbon.pmi.internal.pmix;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.pmi.internal.port.PortConnection;
import io.tbon.pmi.internal.port.SocketLoop;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The port of loopback that all of a process's jobs give as their PMIx server's, so that a job which never connects costs
 * no socket and no thread. Its thread reads whose each connection is, and hands it to that job.
 */
final class PmixPort implements SocketLoop.Owner {
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(20);

    private final Map<String, PmixJob> jobs = new ConcurrentHashMap<>();
    private final SocketLoop loop = new SocketLoop(this, SocketLoop.OWN_USER);

    /** A descriptor that is given up when there is no other, to learn which job has run out of them. */
    private @Nullable Closeable spare;

    /** Starts to listen, or throws. */
    PmixPort(Threads threads) {
        loop.start(threads, "tbon-pmix");
        keepSpare();
    }

    boolean isClosed() {
        return loop.isClosed();
    }

    void close() {
        loop.close();
        dropSpare();
    }

    int number() {
        return loop.port();
    }

    void add(String namespace, PmixJob job) {
        jobs.put(namespace, job);
    }

    @Nullable
    PmixJob job(String namespace) {
        return jobs.get(namespace);
    }

    void remove(String namespace, PmixJob job) {
        jobs.remove(namespace, job);
        keepSpare();
    }

    @Override
    public void accepted(PortConnection link) {
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        link.handleWith(
                (bytes, lengthBytes) -> {
                    received.write(bytes, 0, lengthBytes);
                    try {
                        Handshake handshake = Handshake.parse(Payload.wrap(received.toByteArray()));
                        if (handshake != null) {
                            handOver(link, handshake);
                        }
                    } catch (ProtocolException e) {
                        link.close();
                    }
                },
                () -> {});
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

    private void handOver(PortConnection link, Handshake handshake) {
        PmixJob job = jobs.get(handshake.namespace());
        if (job == null) {
            link.close();
        } else {
            link.trust();
            link.handleWith((bytes, lengthBytes) -> {}, () -> {});
            job.admit(link, handshake);
        }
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
