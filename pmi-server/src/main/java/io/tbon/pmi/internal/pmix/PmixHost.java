package io.tbon.pmi.internal.pmix;

import io.tbon.Broker;
import io.tbon.Member;
import io.tbon.Threads;
import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixCall.Kind;
import io.tbon.pmi.internal.libpmix.PmixInfo;
import io.tbon.pmi.internal.libpmix.PmixLink;
import io.tbon.pmi.internal.libpmix.PmixProc;
import io.tbon.pmi.internal.libpmix.ServerSetup;
import io.tbon.pmi.internal.libpmix.ServerSetupCodec;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One server, as its broker sees it. If it ends or stops answering, its jobs fail. Any thread may call it. */
final class PmixHost {
    /** The seconds for which a server may be silent. One that shares a few cores with 1,000 starting ranks can be for long. */
    private static final String PATIENCE_PROPERTY = "tbon.pmix.patience";

    private static final int DEFAULT_PATIENCE_S = 30;

    final Namespaces namespaces;
    final boolean isolated;

    private final Broker broker;
    private final String hostName;
    private final PmixLink link;
    private final ServerProcess process;
    private final SessionDirectory directory;
    private final Set<Consumer<IOException>> jobs = ConcurrentHashMap.newKeySet();
    private final int patienceS = Integer.getInteger(PATIENCE_PROPERTY, DEFAULT_PATIENCE_S);
    private final Object startLock = new Object();
    private volatile @Nullable Started started;
    private volatile @Nullable IOException failure;

    /** @param major the major version of the library that serves */
    record Started(ServerSetup setup, int major) {}

    PmixHost(PmixServers servers, Broker broker, boolean isolated) {
        this.broker = broker;
        this.isolated = isolated;
        Member self = broker.overlay().membership().member(broker.id());
        hostName = self.host();
        directory = new SessionDirectory(self.pid());
        namespaces = new Namespaces(this, servers);
        link = new PmixLink(new Upcalls(this, namespaces)::serve);
        process = new ServerProcess(link, broker.overlay().threads());
    }

    /** Starts the process and does not wait. The future completes when that and its files have gone. */
    CompletableFuture<?> launch() {
        process.start(isolated);
        return process.ended.thenAccept(reason -> {
            fail(reason);
            directory.delete();
        });
    }

    /** Adds a job, by the function that hears of the server's failure, even an earlier one. */
    void add(Consumer<IOException> job) {
        jobs.add(job);
        IOException cause = failure;
        if (cause != null) {
            job.accept(cause);
        }
    }

    /** Returns whether that was the last job. */
    boolean remove(Consumer<IOException> job) {
        return jobs.remove(job) && jobs.isEmpty();
    }

    /** Has the server load a library that suits this rank, unless it has one. Blocks. */
    Started startLibrary(LibrarySearch search, Handshake first) throws IOException {
        synchronized (startLock) {
            Started known = started;
            if (known == null) {
                ServerSetup setup = new ServerSetup(hostName, directory.path(), search.librariesFor(first));
                try {
                    createDirectory();
                    CompletableFuture<PmixCall> answer =
                            ask(PmixCall.of(Kind.START).withData(ServerSetupCodec.encode(setup)));
                    watch(answer, 0);
                    // A JVM's first Unix socket takes 10 ms, which are better spent while the library loads.
                    SocketChannel.open(StandardProtocolFamily.UNIX).close();
                    known = new Started(setup, await(answer).number());
                } catch (IOException e) {
                    end(e);
                    throw e;
                }
                started = known;
            }
            return known;
        }
    }

    /** Makes a job known, with its ranks here. */
    CompletableFuture<PmixCall> register(String namespace, int[] ranks, List<PmixInfo> description) {
        List<PmixProc> procs = new ArrayList<>();
        for (int rank : ranks) {
            procs.add(new PmixProc(namespace, rank));
        }
        return ask(PmixCall.of(Kind.REGISTER, procs).withText(namespace).withInfos(description));
    }

    void deregister(String namespace) {
        ask(PmixCall.of(Kind.DEREGISTER).withText(namespace));
    }

    /** Completes once libpmix's thread has had a turn, and its earlier upcalls have been served. */
    CompletableFuture<PmixCall> ping() {
        return ask(PmixCall.of(Kind.PING));
    }

    CompletableFuture<PmixCall> ask(PmixCall call) {
        return link.ask(call);
    }

    /** Blocks. The wait ends when the server does. */
    static PmixCall await(CompletableFuture<PmixCall> answer) throws IOException {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw new IOException(Threads.explain(e), e);
        }
    }

    boolean answersWithin(Duration limit) {
        try {
            ping().get(limit.toNanos(), TimeUnit.NANOSECONDS);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }

    boolean hasFailed() {
        return failure != null;
    }

    /** Ends the server and its jobs. The words complete the sentence "The server...". */
    void fail(String what) {
        end(new IOException("libpmix's server on " + hostName + " " + what));
    }

    void close() {
        fail("was closed");
    }

    private synchronized void createDirectory() throws IOException {
        if (failure == null) {
            directory.create();
        }
    }

    private void end(IOException cause) {
        synchronized (this) {
            if (failure != null) {
                return;
            }
            failure = cause;
        }
        for (Consumer<IOException> job : jobs) {
            job.accept(cause);
        }
        process.kill();
        link.close(cause);
        directory.delete();
    }

    /** Counts seconds and reads no clock, so that a time in which this process stood still does not count. */
    private void watch(CompletableFuture<PmixCall> answer, int silentS) {
        broker.schedule(Duration.ofSeconds(1), () -> {
            if (answer.isDone() && !hasFailed()) {
                watch(ping(), 0);
            } else if (silentS + 1 >= patienceS) {
                fail("has not answered for " + patienceS + " s");
            } else if (!hasFailed()) {
                watch(answer, silentS + 1);
            }
        });
    }
}
