package io.tbon.bootstrap.internal.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.job.JobSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Whatever a client sends, first or after a request, it is obeyed or refused, and its end leaves no call behind. */
public final class ControlSocketFuzzer {
    static final byte[] STREAM = request(1, "wait", true, Payload.of("cat"));

    private ControlSocketFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        serve(Payload.wrap(input));
        serve(Payload.wrap(frame(ControlFrame.Kind.REQUEST, 1, Payload.wrap(input))));
        assertThat(serve(Payload.concat(List.of(Payload.wrap(STREAM), Payload.wrap(input)))))
                .isNotEmpty();
        try {
            JobSpec spec = JobSpec.decode(Payload.wrap(input));
            assertThat(JobSpec.decode(spec.encode()).programs()).isEqualTo(spec.programs());
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageMatching("(?s).+");
        }
    }

    static byte[] request(int call, String topic, boolean stream, Payload payload) {
        ClientRequest request = new ClientRequest(Gateway.OWN_BROKER, topic, stream, Broker.NO_DEADLINE, payload);
        return frame(ControlFrame.Kind.REQUEST, call, ClientRequestCodec.encode(request));
    }

    static byte[] frame(ControlFrame.Kind kind, int call, Payload body) {
        return new ControlFrame(kind, call, body)
                .header(body.length())
                .put(body.buffer())
                .array();
    }

    private static List<CompletableFuture<Payload>> serve(Payload bytes) {
        SilentBroker broker = new SilentBroker();
        Session session = new Session(broker, frame -> {});
        try {
            new FrameReader(ControlFrame.MAX_REQUEST_BYTES, session::accept).accept(bytes.buffer());
        } catch (IllegalArgumentException refused) {
            assertThat(refused).hasMessageMatching("(?s).+");
        }
        session.end();
        assertThat(session.hasCalls()).isFalse();
        assertThat(broker.calls).allMatch(CompletableFuture::isCancelled);
        return broker.calls;
    }

    /** Answers nothing. */
    private static final class SilentBroker implements Gateway {
        final List<CompletableFuture<Payload>> calls = new ArrayList<>();

        @Override
        public CompletableFuture<Payload> request(int target, String topic, Payload payload, Duration deadline) {
            calls.add(new CompletableFuture<>());
            return calls.get(calls.size() - 1);
        }

        @Override
        public ReplyStream stream(int target, String topic, Payload payload, Duration deadline) {
            ClientRequest request = new ClientRequest(target, topic, true, deadline, payload);
            return new ClientCall(1, request, request(target, topic, payload, deadline), frame -> {});
        }

        @Override
        public CompletableFuture<?> ended() {
            return new CompletableFuture<>();
        }

        @Override
        public void close() {}
    }
}
