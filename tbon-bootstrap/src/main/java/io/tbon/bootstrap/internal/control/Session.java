package io.tbon.bootstrap.internal.control;

import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's calls, which the socket's broker makes as its own. The loop thread alone uses it, but for {@link #hasCalls}. */
final class Session {
    /** Twice what a client allows itself, since its cancelled calls may still be on their way. */
    private static final long MAX_CALLS_BYTES = 2L * ControlFrame.CALLS_BYTES;

    private final Gateway broker;
    private final Consumer<ControlFrame> client;
    private final Map<Integer, Forwarded> calls = new HashMap<>();
    private volatile long callsBytes;
    private boolean ended;

    Session(Gateway broker, Consumer<ControlFrame> client) {
        this.broker = broker;
        this.client = client;
    }

    /** Throws {@link IllegalArgumentException} for a frame that no client sends. */
    void accept(ControlFrame frame) {
        Forwarded call = calls.get(frame.call());
        switch (frame.kind()) {
            case REQUEST -> {
                if (call != null || frame.call() == ControlFrame.NO_CALL) {
                    throw new IllegalArgumentException("a request cannot have the number " + frame.call());
                } else if (!ended) {
                    new Forwarded(frame.call(), ControlFrame.weightOf(frame.body()))
                            .begin(ClientRequestCodec.decode(frame.body()));
                }
            }
            case CREDIT -> {
                if (call != null) {
                    call.credit(frame.body().asLong());
                }
            }
            case CANCEL -> {
                if (call != null) {
                    call.cancel();
                }
            }
            default -> throw new IllegalArgumentException("a client cannot send " + frame.kind());
        }
    }

    /** Cancels every call, and makes no more. */
    void end() {
        ended = true;
        for (Forwarded call : List.copyOf(calls.values())) {
            call.cancel();
        }
    }

    boolean hasCalls() {
        return callsBytes > 0;
    }

    private final class Forwarded {
        private final int number;
        private final int weightBytes;
        private @Nullable CompletableFuture<Payload> answer;
        private @Nullable ReplyStream replies;
        private long creditBytes = ControlFrame.WINDOW_BYTES;
        private boolean taking;
        private boolean over;

        Forwarded(int number, int weightBytes) {
            this.number = number;
            this.weightBytes = weightBytes;
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes.
        void begin(ClientRequest request) {
            calls.put(number, this);
            callsBytes += weightBytes;
            try {
                if (callsBytes > MAX_CALLS_BYTES) {
                    throw new LimitException(
                            "a client may have " + ControlFrame.CALLS_BYTES + " bytes of calls unanswered");
                } else if (request.stream()) {
                    replies = broker.stream(request.target(), request.topic(), request.payload(), request.deadline());
                    take();
                } else {
                    answer = broker.request(request.target(), request.topic(), request.payload(), request.deadline());
                    answer.whenComplete(this::finish);
                }
            } catch (RuntimeException e) {
                finish(null, e);
            }
        }

        void credit(long bytes) {
            creditBytes += bytes;
            take();
        }

        void cancel() {
            forget();
            if (answer != null) {
                answer.cancel(false);
            }
            if (replies != null) {
                replies.close();
            }
        }

        private void take() {
            if (replies == null || taking || over || creditBytes <= 0) {
                return;
            }
            taking = true;
            replies.next().whenComplete((reply, failure) -> {
                taking = false;
                if (failure != null || reply.isEmpty()) {
                    finish(Payload.EMPTY, failure);
                } else if (!over) {
                    send(reply.get());
                }
            });
        }

        private void send(Payload reply) {
            if (fits(reply)) {
                ControlFrame item = new ControlFrame(ControlFrame.Kind.ITEM, number, reply);
                client.accept(item);
                credit(-item.lengthBytes());
            }
        }

        private void finish(@Nullable Payload last, @Nullable Throwable failure) {
            if (!over && (last == null || fits(last))) {
                ClientReply reply =
                        failure != null ? ClientReply.of(failure) : ClientReply.of(Objects.requireNonNull(last));
                client.accept(reply.to(number));
                forget();
            }
        }

        /** One that does not fails this call, where the client would have to hang up on all. */
        private boolean fits(Payload reply) {
            int limit = ControlFrame.MAX_REPLY_BYTES - 1024;
            if (reply.length() > limit) {
                finish(
                        null,
                        new LimitException("a reply to a client can have " + limit + " bytes, not " + reply.length()));
                cancel();
            }
            return !over;
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes.
        private void forget() {
            if (!over) {
                over = true;
                calls.remove(number);
                callsBytes -= weightBytes;
            }
        }
    }
}
