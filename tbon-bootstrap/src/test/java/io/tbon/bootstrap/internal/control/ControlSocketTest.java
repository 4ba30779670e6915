package io.tbon.bootstrap.internal.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tbon.DeadlineException;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.Request;
import io.tbon.RequestFailedException;
import io.tbon.Threads;
import io.tbon.UnknownBrokerException;
import io.tbon.UnknownServiceException;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.bootstrap.InstanceException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client's calls to the services of a plain tree. */
class ControlSocketTest {
    private static final Payload CHUNK = Payload.wrap(new byte[64 << 10]);

    private final AtomicInteger waiting = new AtomicInteger();
    private final AtomicInteger emitted = new AtomicInteger();
    private final List<Long> seen = new CopyOnWriteArrayList<>();
    private Overlay tree;
    private ControlServer server;
    private InstanceClient client;
    private Path socket;

    @TempDir
    Path temporary;

    @BeforeEach
    void serve() throws IOException {
        tree = Overlay.builder()
                .size(3)
                .service("echo", broker -> request -> request.reply(request.payload()))
                .service("who", broker -> request -> request.reply(Payload.of(request.sender() + ">" + broker.id())))
                .service("note", broker -> request -> {
                    seen.add(request.payload().asLong());
                    request.reply();
                })
                .service("bad", broker -> request -> request.fail("no good"))
                .service("wait", broker -> request -> {
                    waiting.incrementAndGet();
                    request.onCancel(waiting::decrementAndGet);
                })
                .service(
                        "flood",
                        broker -> request -> flood(request, request.payload().asLong()))
                .start();
        serve(64);
    }

    @AfterEach
    void close() {
        server.close();
        tree.close();
    }

    @Test
    void theSocketsBrokerSendsARequestAsItsOwn() {
        byte[] large = new byte[3 << 20];
        new Random(1).nextBytes(large);

        assertThat(client.request(2, "who", Payload.EMPTY).join().text()).isEqualTo("0>2");
        assertThat(client.request(InstanceClient.OWN_BROKER, "who", Payload.EMPTY)
                        .join()
                        .text())
                .isEqualTo("0>0");
        assertThat(client.request(1, "echo", Payload.wrap(large)).join()).isEqualTo(Payload.wrap(large));
    }

    @Test
    void moreRequestsThanFitAtOnceAllArriveInOrder() {
        List<CompletableFuture<Payload>> answers = LongStream.range(0, 5000)
                .mapToObj(i -> client.request(2, "note", Payload.of(i)))
                .toList();
        answers.forEach(CompletableFuture::join);

        assertThat(seen).hasSize(5000).isSorted();
    }

    @Test
    void aFailureKeepsItsTypeAndMessage() {
        assertThatThrownBy(client.request(1, "bad", Payload.EMPTY)::join)
                .cause()
                .isInstanceOf(RequestFailedException.class)
                .hasMessage("no good");
        assertThatThrownBy(client.request(9, "echo", Payload.EMPTY)::join)
                .hasCauseInstanceOf(UnknownBrokerException.class);
        assertThatThrownBy(client.request(1, "none", Payload.EMPTY)::join)
                .hasCauseInstanceOf(UnknownServiceException.class);
        assertThatThrownBy(client.request(1, "wait", Payload.EMPTY, Duration.ofMillis(20))::join)
                .hasCauseInstanceOf(DeadlineException.class);
        assertThatThrownBy(client.stream(1, "bad", Payload.EMPTY).next()::join)
                .hasCauseInstanceOf(RequestFailedException.class);
    }

    @Test
    void aDeadlinePassesEvenIfTheInstanceStandsStill() {
        CompletableFuture<Void> still = new CompletableFuture<>();
        tree.broker(0).execute(still::join);
        try {
            assertThatThrownBy(client.request(0, "echo", Payload.EMPTY, Duration.ofMillis(20))::join)
                    .hasCauseInstanceOf(DeadlineException.class);
        } finally {
            still.complete(null);
        }
    }

    @Test
    void aCallbackThatWaitsForAnotherCallIsRefusedAndNotLeftToHang() {
        CompletableFuture<Payload> nested = client.request(1, "wait", Payload.EMPTY, Duration.ofMillis(200))
                .handle((none, late) -> client.request(1, "echo", Payload.EMPTY).join());

        assertThatThrownBy(nested::join).hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void aStreamThatIsNotReadHoldsItsSenderBackAndNobodyElse() {
        try (ReplyStream replies = client.stream(2, "flood", Payload.of(1000))) {
            await().until(() -> emitted.get() > 16);
            for (int i = 0; i < 50; i++) {
                client.request(2, "echo", CHUNK).join();
            }
            assertThat(emitted.get()).isLessThan(64);

            List<Payload> all = new ArrayList<>();
            replies.forEach(all::add);
            assertThat(all).hasSize(1001).endsWith(CHUNK, Payload.of("last"));
        }
    }

    @Test
    void cancellingClosingOrVanishingCancelsTheHandler() throws IOException {
        CompletableFuture<Payload> request = client.request(1, "wait", Payload.EMPTY);
        try (ReplyStream stream = client.stream(2, "wait", Payload.EMPTY);
                SocketChannel raw = connect()) {
            raw.write(ByteBuffer.wrap(ControlSocketFuzzer.STREAM));
            await().until(() -> waiting.get() == 3);
        }
        request.cancel(false);

        await().until(() -> waiting.get() == 0);
    }

    @Test
    void aClientThatReadsNothingHoldsUpNoOther() throws IOException {
        try (SocketChannel deaf = connect()) {
            for (int call = 1; call <= 20; call++) {
                deaf.write(ByteBuffer.wrap(ControlSocketFuzzer.request(call, "flood", true, Payload.of(1000))));
            }
            await().until(() -> emitted.get() > 200);

            assertThat(client.request(1, "echo", CHUNK).join()).isEqualTo(CHUNK);
        }
    }

    @Test
    void onlyTheUserCanEnterTheDirectoryAndClosingRemovesIt() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket.getParent())))
                .isEqualTo("rwx------");
        server.close();

        assertThat(socket.getParent()).doesNotExist();
        assertThatExceptionOfType(InstanceException.class)
                .isThrownBy(client::status)
                .withMessageStartingWith("cannot reach the instance at " + server.uri());
    }

    @Test
    void theNextStartRemovesAKilledProcesssSocketButNoLivingOne() throws IOException {
        String prefix = socket.getParent().getFileName().toString().replaceAll("\\d+-\\w+$", "");
        Path stale = Files.createDirectory(socket.getParent().resolveSibling(prefix + "99999999-a"));
        Path otherNamespace = Files.createDirectory(stale.resolveSibling(prefix + "99999999-b"));
        Path aboutToBind = Files.createDirectory(stale.resolveSibling(prefix + "99999999-c"));
        listen(stale).close();

        try (ServerSocketChannel living = listen(otherNamespace);
                ControlServer next = new ControlServer(temporary, "host", 1)) {
            next.serve(tree.broker(0), Threads.DEFAULT);

            assertThat(stale).doesNotExist();
            assertThat(aboutToBind).exists();
            assertThat(((UnixDomainSocketAddress) living.getLocalAddress()).getPath())
                    .exists();
            assertThat(socket).exists();
        }
    }

    @Test
    void aFrameThatIsWrongIsRefusedByNameAndEndsOnlyItsConnection() throws IOException {
        CompletableFuture<Payload> other = client.request(1, "wait", Payload.EMPTY);

        assertThat(lastWordsAfter(new byte[] {1, 3, 0, 0, 0, 0})).contains("speaks version 1");
        assertThat(lastWordsAfter(new byte[] {2, 0, 127, 0, 0, 0})).contains("over the limit of 16777216");
        assertThat(lastWordsAfter(new byte[] {2, 9})).contains("unknown kind 9");
        assertThat(lastWordsAfter(ControlSocketFuzzer.frame(ControlFrame.Kind.REQUEST, 1, Payload.of("junk!"))))
                .contains("has no field");
        assertThat(other).isNotDone();
        assertThat(client.request(1, "echo", CHUNK).join()).isEqualTo(CHUNK);
        other.cancel(false);
    }

    @Test
    void silentConnectionsMakeRoomAndBusyOnesMeetTheLimit() throws IOException {
        server.close();
        serve(1);
        try (SocketChannel silent = connect();
                ReplyStream busy = client.stream(1, "wait", Payload.EMPTY)) {
            assertThat(Payload.wrap(Channels.newInputStream(silent).readAllBytes())
                            .text())
                    .contains("the instance has its limit of 1 clients");
            await().until(() -> waiting.get() == 1);
            assertThatExceptionOfType(InstanceException.class)
                    .isThrownBy(client::status)
                    .withMessage("the instance has its limit of 1 clients");
            assertThat(busy.next()).isNotDone();
        }
    }

    private void flood(Request request, long left) {
        if (left == 0) {
            request.reply(Payload.of("last"));
        } else {
            emitted.incrementAndGet();
            request.emit(CHUNK).thenRun(() -> flood(request, left - 1));
        }
    }

    private void serve(int maxConnections) throws IOException {
        server = new ControlServer(temporary, "host", maxConnections);
        server.serve(tree.broker(0), Threads.DEFAULT);
        client = InstanceClient.of(server.uri().toString());
        socket = Path.of(server.uri().getPath());
    }

    private SocketChannel connect() throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(socket));
    }

    private String lastWordsAfter(byte[] bytes) throws IOException {
        try (SocketChannel raw = connect()) {
            raw.write(ByteBuffer.wrap(bytes));
            List<ControlFrame> frames = new ArrayList<>();
            new FrameReader(1000, frames::add)
                    .accept(ByteBuffer.wrap(Channels.newInputStream(raw).readAllBytes()));
            return ClientReplyCodec.decode(frames.get(frames.size() - 1).body())
                    .payload()
                    .text();
        }
    }

    private static ServerSocketChannel listen(Path directory) throws IOException {
        return ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(directory.resolve("socket")));
    }
}
