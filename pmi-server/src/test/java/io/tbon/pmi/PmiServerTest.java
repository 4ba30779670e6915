package io.tbon.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class PmiServerTest {
    private static final String WELCOME = "cmd=initack\ncmd=set size=2\ncmd=set rank=1\ncmd=set debug=0\n";

    private final OverlayBuilder builder = Overlay.builder().size(1);
    private final Exchange exchange = Exchange.install(builder);
    private final Overlay tree = builder.start();
    private final KeySpace space = exchange.open(tree.broker(0), "job", RankMap.block(BrokerSet.of(0), 2));
    private final PmiServer server = PmiServer.open();
    private final Events events = new Events();
    private final Map<String, String> environment = server.admit(space.rank(1), events);
    private final String greeting = "cmd=initack pmiid=" + environment.get("PMI_ID") + "\n";

    @AfterEach
    void close() {
        server.close();
        tree.close();
    }

    @Test
    void processAndThreadExchangeValues() throws IOException {
        try (Socket rank = connect(greeting + "cmd=put kvsname=job key=a value=from process\ncmd=barrier_in\n")) {
            space.rank(0).put("b", Payload.of("from thread"));
            space.rank(0).fence().join();
            send(rank, "cmd=get kvsname=job key=b\ncmd=finalize\n");
            expect(rank, WELCOME + "cmd=put_result rc=0\ncmd=barrier_out rc=0\n");
            expect(rank, "cmd=get_result rc=0 value=from thread\ncmd=finalize_ack rc=0\n");
        }
        assertThat(space.rank(0).get("a")).contains(Payload.of("from process"));
        assertThat(events.heard).containsExactly("1 initialized", "1 entered a fence", "1 finalized");
    }

    @Test
    void pmi2ClientShowsItsIdInFullinit() throws IOException {
        String body = "cmd=fullinit;srcid=" + environment.get("PMI_ID") + ";threaded=FALSE;";
        try (Socket rank = connect("cmd=init pmi_version=2 pmi_subversion=0\n" + body.length() + "    " + body)) {
            expect(rank, "cmd=response_to_init rc=0 pmi_version=2 pmi_subversion=0\n");
            expect(rank, "   113cmd=fullinit-response;rc=0;pmi-version=2;pmi-subversion=0;rank=1;size=2;");
        }
    }

    @Test
    void idIsGoodOnce() throws IOException {
        try (Socket rank = connect(greeting)) {
            expect(rank, WELCOME);
            expectHangUpOn(greeting);
        }
    }

    @Test
    void idIsVoidOnceItsJobHasEnded() throws IOException {
        space.close();
        expectHangUpOn(greeting);
    }

    @Test
    void strangerIsHungUpOnAndHarmsNoJob() throws IOException {
        expectHangUpOn("cmd=initack pmiid=-5\n");
        expectHangUpOn("cmd=abort exitcode=1\n");
        expectHangUpOn("x".repeat(1024));
        assertThat(events.heard).isEmpty();
        try (Socket rank = connect(greeting)) {
            expect(rank, WELCOME);
        }
    }

    @Test
    void silentStrangersAreDroppedOldestFirstAndNoRankIs() throws IOException {
        List<Socket> strangers = new ArrayList<>();
        try (Socket rank = connect(greeting)) {
            expect(rank, WELCOME);
            while (strangers.size() < 65) {
                strangers.add(connect(""));
            }
            assertThat(strangers.get(0).getInputStream().read()).isEqualTo(-1);
            send(rank, "cmd=finalize\n");
            expect(rank, "cmd=finalize_ack rc=0\n");
        } finally {
            for (Socket stranger : strangers) {
                stranger.close();
            }
        }
    }

    @Test
    void abortHasBeenHeardOnceTheServerIsDrained() throws IOException {
        try (Socket rank = connect(greeting)) {
            expect(rank, WELCOME);
            send(rank, "cmd=abort exitcode=7\n");
        }
        server.drain().join();
        assertThat(events.heard).contains("1 aborted 7 ");
    }

    @Test
    void rankThatReadsLateGetsEveryReply() throws IOException {
        String value = "v".repeat(1024);
        space.rank(0).put("k", Payload.of(value));
        try (Socket rank = connect(greeting)) {
            CompletableFuture<Void> sent =
                    CompletableFuture.runAsync(() -> send(rank, "cmd=get kvsname=job key=k\n".repeat(20_000)));
            expect(rank, WELCOME + ("cmd=get_result rc=0 value=" + value + "\n").repeat(20_000));
            sent.join();
        }
    }

    private Socket connect(String text) throws IOException {
        String[] address = environment.get("PMI_PORT").split(":");
        Socket socket = new Socket(address[0], Integer.parseInt(address[1]));
        socket.setSoTimeout(60_000);
        send(socket, text);
        return socket;
    }

    private void expectHangUpOn(String text) throws IOException {
        try (Socket stranger = connect(text)) {
            assertThat(stranger.getInputStream().read()).isEqualTo(-1);
        }
    }

    private static void send(Socket socket, String text) {
        try {
            socket.getOutputStream().write(text.getBytes(ISO_8859_1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void expect(Socket socket, String text) throws IOException {
        assertThat(new String(socket.getInputStream().readNBytes(text.length()), ISO_8859_1))
                .isEqualTo(text);
    }
}
