package io.tbon.bootstrap.internal.control;

import io.tbon.Broker;
import io.tbon.DeadlineException;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.shared.Causes;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A client's connection to a control socket. Any thread may call it. A thread of its own connects, reads, keeps the
 * deadlines even if the instance stands still, and completes the futures.
 */
public final class ClientConnection implements Gateway {
    /** Makes what a client throws where the instance is out of reach, or has failed. */
    public interface Failure {
        RuntimeException of(String message, @Nullable Throwable cause);
    }

    /** How long an instance may take to greet a client. */
    public static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final long TICK_MS = 100;
    private static final long LINGER_NS = TimeUnit.SECONDS.toNanos(1);
    private static final int BUFFER_BYTES = 64 << 10;

    private final InstanceAddress address;
    private final Threads threads;
    private final Failure failures;
    private final SocketChannel channel;
    private final Selector selector;
    private final Connection connection;
    private final Map<Integer, ClientCall> calls = new ConcurrentHashMap<>();
    private final AtomicInteger lastNumber = new AtomicInteger();
    private final Semaphore room = new Semaphore(ControlFrame.CALLS_BYTES, true);
    private final CompletableFuture<RuntimeException> ended = new CompletableFuture<>();
    private final long openedNs = System.nanoTime();
    private volatile @Nullable Thread thread;
    private volatile @Nullable SshTunnel tunnel;
    private boolean greeted;
    private int holders = 1;
    private long lastUseNs;

    /** Begins to connect. It stays open until it is closed, or {@linkplain #release released} and idle. */
    public ClientConnection(InstanceAddress address, Threads threads, Failure failures) {
        this.failures = failures;
        this.address = address;
        this.threads = threads;
        try {
            selector = Selector.open();
            channel = open(selector);
        } catch (IOException e) {
            throw failures.of("cannot open a socket: " + e.getMessage(), e);
        }
        connection =
                new Connection(channel, new FrameReader(ControlFrame.MAX_REPLY_BYTES, this::receive), Long.MAX_VALUE);
        try {
            threads.start("tbon-client", this::run);
        } catch (RuntimeException e) {
            end(e);
            throw e;
        }
    }

    /** Returns the message for an instance that has said nothing in {@link #PATIENCE}. */
    public static String silence(URI instance) {
        return unreachable(instance, "it did not answer in " + PATIENCE.toSeconds() + " s");
    }

    /** Keeps it open until {@link #release}. Returns false if it is too late for that. */
    public synchronized boolean hold() {
        if (holders < 0) {
            return false;
        }
        holders++;
        return true;
    }

    /** Lets it close once it has had no call for a second. */
    public synchronized void release() {
        holders--;
        lastUseNs = System.nanoTime();
    }

    @Override
    public CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline) {
        return begin(new ClientRequest(target, topic, false, bounded(deadline), payload)).answer;
    }

    @Override
    public ReplyStream stream(int target, String topic, Payload payload, Duration deadline) {
        return begin(new ClientRequest(target, topic, true, bounded(deadline), payload));
    }

    @Override
    public CompletableFuture<?> ended() {
        return ended;
    }

    @Override
    public void close() {
        end(failures.of("the connection to " + address.uri() + " was closed", null));
    }

    private ClientCall begin(ClientRequest request) {
        Payload body = ClientRequestCodec.encode(request);
        ControlFrame.checkLength(body.length(), ControlFrame.MAX_REQUEST_BYTES);
        int number = lastNumber.updateAndGet(last -> last == -1 ? 1 : last + 1);
        ClientCall call = new ClientCall(number, request, new ClientFuture<>(), connection::send);
        int weightBytes = ControlFrame.weightOf(body);
        if (awaitRoom(call, weightBytes)) {
            calls.put(number, call);
            connection.send(new ControlFrame(ControlFrame.Kind.REQUEST, number, body));
            call.answer.whenComplete((last, failure) -> {
                if (calls.remove(number) != null) {
                    connection.send(new ControlFrame(ControlFrame.Kind.CANCEL, number, Payload.EMPTY));
                }
                room.release(weightBytes);
            });
            if (ended.isDone()) {
                call.answer.completeExceptionally(ended.join());
            }
        }
        return call;
    }

    /** This connection's own thread cannot wait, since only it makes room. */
    private boolean awaitRoom(ClientCall call, int weightBytes) {
        try {
            if (isOwnThread()
                    ? room.tryAcquire(weightBytes)
                    : room.tryAcquire(weightBytes, call.deadline.toNanos(), TimeUnit.NANOSECONDS)) {
                return true;
            }
            call.answer.completeExceptionally(
                    isOwnThread()
                            ? new LimitException("a client may have 1,024 calls or " + ControlFrame.CALLS_BYTES
                                    + " bytes of them unanswered")
                            : lateness(call));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            call.answer.cancel(false);
        }
        return false;
    }

    private void run() {
        thread = Thread.currentThread();
        try {
            connect();
            ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
            for (long tickNs = openedNs; !ended.isDone(); ) {
                selector.select(TICK_MS);
                selector.selectedKeys().clear();
                connection.transfer(buffer);
                if (System.nanoTime() - tickNs >= TimeUnit.MILLISECONDS.toNanos(TICK_MS) / 2) {
                    tickNs = System.nanoTime();
                    tick(tickNs);
                }
            }
        } catch (IOException | ClosedSelectorException e) {
            end(explain(e));
        } catch (RuntimeException e) {
            end(e);
        } catch (Error e) {
            end(failures.of("the client of " + address.uri() + " failed: " + Threads.explain(e), e));
        }
    }

    private void connect() throws IOException {
        Path socket = address.socket();
        if (!address.login().isEmpty()) {
            SshTunnel ssh = new SshTunnel(address);
            tunnel = ssh;
            socket = awaitLogin(threads.call("tbon-ssh", ssh::awaitSocket));
        }
        channel.configureBlocking(false);
        channel.connect(UnixDomainSocketAddress.of(socket));
        connection.register(selector, this);
    }

    private Path awaitLogin(Future<Path> socket) throws IOException {
        while (!ended.isDone()) {
            try {
                return socket.get(TICK_MS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                tick(System.nanoTime());
            } catch (ExecutionException | InterruptedException e) {
                throw new IOException(Causes.of(e), e);
            }
        }
        throw new ClosedChannelException();
    }

    private void receive(ControlFrame frame) {
        if (frame.kind() == ControlFrame.Kind.ITEM) {
            ClientCall call = calls.get(frame.call());
            if (call != null) {
                call.add(frame.body());
            }
            return;
        }
        ClientReply reply = ClientReplyCodec.decode(frame.body());
        RuntimeException failure = reply.failure(failures);
        ClientCall call = calls.remove(frame.call());
        if (frame.call() == ControlFrame.NO_CALL) {
            greet(failure);
        } else if (call != null && failure != null) {
            call.answer.completeExceptionally(failure);
        } else if (call != null) {
            call.answer.complete(reply.payload());
        }
    }

    private void greet(@Nullable RuntimeException refusal) {
        if (refusal != null) {
            throw refusal;
        }
        greeted = true;
        SshTunnel ssh = tunnel;
        tunnel = null;
        if (ssh != null) {
            ssh.release();
        }
    }

    private void tick(long nowNs) {
        if (!greeted && nowNs - openedNs > PATIENCE.toNanos()) {
            throw failures.of(silence(address.uri()), null);
        }
        // The broker keeps the deadline too, and names who was late, so it gets a moment more.
        for (ClientCall call : calls.values()) {
            if (nowNs - call.beganNs - TimeUnit.MILLISECONDS.toNanos(TICK_MS) > call.deadline.toNanos()) {
                call.answer.completeExceptionally(lateness(call));
            }
        }
        if (retireIfIdle(nowNs)) {
            close();
        }
    }

    private synchronized boolean retireIfIdle(long nowNs) {
        if (holders != 0 || !calls.isEmpty()) {
            lastUseNs = nowNs;
        } else if (nowNs - lastUseNs > LINGER_NS) {
            holders = Integer.MIN_VALUE / 2;
        }
        return holders < 0;
    }

    private void end(RuntimeException cause) {
        synchronized (this) {
            holders = Integer.MIN_VALUE / 2;
        }
        connection.close();
        Connection.closeQuietly(selector);
        SshTunnel ssh = tunnel;
        if (ssh != null) {
            ssh.release();
            ssh.abort();
        }
        ended.complete(cause);
        for (ClientCall call : calls.values()) {
            call.answer.completeExceptionally(ended.join());
        }
    }

    private RuntimeException explain(Exception failure) {
        if (greeted) {
            return failures.of("the instance at " + address.uri() + " went away before it had answered", failure);
        }
        boolean onlySshListened = tunnel != null && channel.isConnected();
        String cause = onlySshListened
                ? "nothing listens there, or its sshd forwards no Unix sockets"
                : Threads.explain(failure);
        return failures.of(unreachable(address.uri(), cause), null);
    }

    private boolean isOwnThread() {
        return Thread.currentThread().equals(thread);
    }

    private static String unreachable(URI instance, String cause) {
        return "cannot reach the instance at " + instance + ": " + cause;
    }

    private static DeadlineException lateness(ClientCall call) {
        return new DeadlineException("the deadline passed for '" + call.topic + "'");
    }

    private static Duration bounded(Duration deadline) {
        return deadline.compareTo(Broker.NO_DEADLINE) > 0 ? Broker.NO_DEADLINE : deadline;
    }

    private static SocketChannel open(Selector selector) throws IOException {
        try {
            return SocketChannel.open(StandardProtocolFamily.UNIX);
        } catch (IOException e) {
            Connection.closeQuietly(selector);
            throw e;
        }
    }

    /** Waiting for it on the thread that completes it is refused, instead of left to deadlock. */
    private final class ClientFuture<T> extends CompletableFuture<T> {
        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new ClientFuture<>();
        }

        @Override
        public T get() throws InterruptedException, ExecutionException {
            refuseToBlock();
            return super.get();
        }

        @Override
        public T join() {
            refuseToBlock();
            return super.join();
        }

        private void refuseToBlock() {
            if (!isDone() && isOwnThread()) {
                throw new IllegalStateException(
                        "a client's callback cannot wait for another of its futures; chain a callback, as with thenAccept");
            }
        }
    }
}
