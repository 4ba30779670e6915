package io.tbon.bootstrap.internal.control;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.TbonException;
import io.tbon.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Listens on the control socket. One thread serves all clients, and waits for none. Any thread may close it. */
public final class ControlServer implements AutoCloseable {
    /** The most clients at once. */
    static final int MAX_CONNECTIONS = 1024;

    private static final long LAST_OUTPUT_NS = TimeUnit.SECONDS.toNanos(2);
    private static final long RETRY_ACCEPT_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long CLOSING_TICK_MS = 5;
    private static final int BUFFER_BYTES = 64 << 10;

    /** A client that leaves this much unread is not heard until it reads. */
    private static final long MAX_UNSENT_BYTES = 8 << 20;

    private final SocketPlace place;
    private final ServerSocketChannel listener;
    private final int maxConnections;
    private final Selector selector;
    private final Set<Client> clients = new LinkedHashSet<>();
    private volatile @Nullable CompletableFuture<Void> served;
    private volatile boolean closing;

    /** Binds the socket. Connections queue there until {@link #serve}. */
    public ControlServer(String hostName) throws IOException {
        this(Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath(), hostName, MAX_CONNECTIONS);
    }

    /** The same at a fixed path. */
    public ControlServer(FixedSocket socket) throws IOException {
        this(socket.prepare(), MAX_CONNECTIONS);
    }

    ControlServer(Path temporary, String hostName, int maxConnections) throws IOException {
        this(directoryIn(temporary, hostName), maxConnections);
    }

    private ControlServer(SocketPlace place, int maxConnections) throws IOException {
        this.place = place;
        this.maxConnections = maxConnections;
        ServerSocketChannel opened = null;
        try {
            opened = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            listener = opened.bind(UnixDomainSocketAddress.of(place.socket()), MAX_CONNECTIONS);
            listener.configureBlocking(false);
            selector = Selector.open();
        } catch (IOException e) {
            if (opened != null) {
                opened.close();
            }
            place.remove();
            throw new IOException("cannot make the control socket " + place.socket() + ": " + e, e);
        }
    }

    private static SocketDirectory directoryIn(Path temporary, String hostName) throws IOException {
        try {
            return new SocketDirectory(temporary, hostName);
        } catch (IOException e) {
            throw new IOException("cannot make the control socket in " + temporary + ": " + e, e);
        }
    }

    /** Where clients connect. */
    public URI uri() {
        try {
            return new URI("unix", "", place.socket().toString(), null, null);
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Begins to answer, through this broker. A fault in serving one client ends that client alone. */
    public void serve(Broker broker, Threads threads) {
        place.removeStale();
        CompletableFuture<Void> done = new CompletableFuture<>();
        threads.start("tbon-control", () -> {
            try {
                run(broker);
            } catch (IOException e) {
                throw new UncheckedIOException("cannot serve the control socket", e);
            } finally {
                hangUp();
                done.complete(null);
            }
        });
        served = done;
    }

    /** Removes the socket, lets the clients fetch their last replies for a moment, and hangs up on all. */
    @Override
    public void close() {
        closing = true;
        place.remove();
        CompletableFuture<Void> done = served;
        if (done == null) {
            hangUp();
        } else {
            selector.wakeup();
            done.join();
        }
    }

    private void run(Broker broker) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
        Consumer<SelectionKey> ready = key -> {
            if (key.attachment() instanceof Client client) {
                client.transfer(buffer);
            } else {
                accept(broker);
            }
        };
        listener.register(selector, SelectionKey.OP_ACCEPT);
        while (!closing) {
            selector.select(ready);
        }
        listener.close();
        long deadlineNs = System.nanoTime() + LAST_OUTPUT_NS;
        while (anyAwaitsReplies() && deadlineNs - System.nanoTime() > 0) {
            selector.select(ready, CLOSING_TICK_MS);
        }
    }

    private void hangUp() {
        Connection.closeQuietly(listener);
        for (Client client : List.copyOf(clients)) {
            client.end(null);
        }
        Connection.closeQuietly(selector);
    }

    private void accept(Broker broker) {
        SocketChannel channel;
        try {
            channel = listener.accept();
        } catch (IOException outOfDescriptors) {
            LockSupport.parkNanos(RETRY_ACCEPT_NS);
            return;
        }
        if (channel != null) {
            new Client(channel, broker).greet();
        }
    }

    /** When full, the oldest connection that has asked for nothing makes room, so silence locks nobody out. */
    private boolean hasRoom() {
        if (clients.size() == maxConnections) {
            for (Client other : clients) {
                if (!other.asked) {
                    other.end(fullness());
                    break;
                }
            }
        }
        return clients.size() < maxConnections;
    }

    private TbonException fullness() {
        return new TbonException("the instance has its limit of " + maxConnections + " clients");
    }

    private boolean anyAwaitsReplies() {
        for (Client client : clients) {
            if (client.session.hasCalls() || client.connection.hasUnsent()) {
                return true;
            }
        }
        return false;
    }

    /** Carries one connection's frames to the loop. Whatever the bytes are, the worst that they do is end it. */
    private final class Client {
        private final SocketChannel channel;
        private final Broker loop;
        private final Connection connection;
        private final Session session;
        private boolean asked;

        Client(SocketChannel channel, Broker loop) {
            this.channel = channel;
            this.loop = loop;
            connection = new Connection(
                    channel, new FrameReader(ControlFrame.MAX_REQUEST_BYTES, this::receive), MAX_UNSENT_BYTES);
            session = new Session(Gateway.of(loop), connection::send);
        }

        void greet() {
            try {
                connection.register(selector, this);
                if (hasRoom()) {
                    clients.add(this);
                    connection.send(ClientReply.of(Payload.EMPTY).to(ControlFrame.NO_CALL));
                } else {
                    end(fullness());
                }
            } catch (IOException e) {
                end(null);
            }
        }

        void transfer(ByteBuffer buffer) {
            try {
                connection.transfer(buffer);
            } catch (IOException gone) {
                end(null);
            } catch (RuntimeException | OutOfMemoryError e) {
                end(e);
            }
        }

        /** Tells the client the cause, if there is one and it still listens, and hangs up. */
        void end(@Nullable Throwable cause) {
            if (cause != null) {
                connection.send(ClientReply.of(cause).to(ControlFrame.NO_CALL));
            }
            connection.close();
            clients.remove(this);
            if (asked) {
                loop.execute(session::end);
            }
        }

        private void receive(ControlFrame frame) {
            asked |= frame.kind() == ControlFrame.Kind.REQUEST;
            if (asked) {
                loop.execute(() -> obey(frame));
            }
        }

        private void obey(ControlFrame frame) {
            try {
                session.accept(frame);
            } catch (RuntimeException e) {
                connection.send(ClientReply.of(e).to(ControlFrame.NO_CALL));
                session.end();
                endInput();
            }
        }

        /** The selector's thread then meets the end, as if the client had hung up. */
        private void endInput() {
            try {
                channel.shutdownInput();
            } catch (IOException ended) {
                connection.close();
            }
        }
    }
}
