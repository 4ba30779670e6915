package io.tbon.internal.messaging;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.internal.loop.LoopFuture;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a handler. Its outcome goes back only in an epoch in which it was asked, so that once the caller has it, no
 * repeat of the request is still on its way.
 */
final class Invocation {
    final Broker broker;
    final int sender;

    private final Handlers handlers;
    private final long id;
    private final @Nullable ReplyWriter stream;
    private List<Runnable> cancelActions = List.of();
    private Consumer<Outcome> answerTo;
    private int epoch;
    private @Nullable Outcome outcome;
    private boolean cancelled;

    Invocation(
            Handlers handlers, Broker broker, Frame asked, Consumer<Outcome> answerTo, @Nullable ReplyWriter stream) {
        this.handlers = handlers;
        this.broker = broker;
        this.stream = stream;
        this.answerTo = answerTo;
        sender = asked.origin();
        id = asked.id();
        epoch = asked.epoch();
    }

    CompletableFuture<Void> emit(String topic, Payload reply) {
        if (stream == null) {
            throw new IllegalStateException("'" + topic + "' answers with a stream, so ask for one");
        }
        CompletableFuture<Void> room = new LoopFuture<>(handlers.loop);
        handlers.loop.execute(() -> {
            if (stream.isPastLimit()) {
                finish(Outcome.Failure.LIMIT.because("'" + topic + "' ran more than " + ReplyWriter.LIMIT_BYTES
                        + " bytes ahead of its reader; wait for each emit"));
            }
            if (cancelled || outcome != null) {
                room.completeExceptionally(new CancellationException("the stream has ended"));
            } else {
                stream.emit(reply, room, isCurrent());
            }
        });
        return room;
    }

    void onCancel(Runnable action) {
        handlers.loop.execute(() -> {
            if (cancelled) {
                handlers.userCode.run(broker.id(), action);
            } else if (outcome == null) {
                if (cancelActions.isEmpty()) {
                    cancelActions = List.of(action);
                } else {
                    cancelActions = cancelActions.size() == 1 ? new ArrayList<>(cancelActions) : cancelActions;
                    cancelActions.add(action);
                }
            }
        });
    }

    boolean isCurrent() {
        return epoch == handlers.members.epoch();
    }

    void finishSoon(Outcome result) {
        handlers.loop.execute(() -> finish(result));
    }

    void askedAgain(Consumer<Outcome> newAnswerTo) {
        epoch = handlers.members.epoch();
        answerTo = newAnswerTo;
        if (stream != null) {
            stream.sendAgain();
        }
        if (outcome != null) {
            answerTo.accept(outcome);
        }
    }

    void onTaken(int taken) {
        if (stream != null) {
            stream.onTaken(taken);
        }
    }

    /** The caller is done. If it had no answer yet it gets one now, which tells it that nothing of its call is left. */
    void release() {
        if (outcome == null && isCurrent()) {
            answerTo.accept(Outcome.Failure.REQUEST_FAILED.because("cancelled"));
        }
        cancel();
    }

    void cancel() {
        if (outcome == null) {
            cancelled = true;
            for (Runnable action : cancelActions) {
                handlers.userCode.run(broker.id(), action);
            }
            if (stream != null) {
                stream.failWaiting(new CancellationException("the stream's reader has gone"));
            }
        }
    }

    private void finish(Outcome result) {
        if (outcome != null || cancelled) {
            return;
        }
        outcome = result;
        cancelActions = List.of();
        if (handlers.members.hasOneProcess()) {
            // Nothing is ever sent again, so the outcome need not wait for a release.
            handlers.release(broker.id(), id);
        }
        if (isCurrent()) {
            answerTo.accept(result);
        }
        if (stream != null) {
            stream.wake();
        }
    }
}
