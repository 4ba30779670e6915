package io.tbon.bootstrap.internal.control;

import io.tbon.BrokerLostException;
import io.tbon.BrokerSet;
import io.tbon.ClosedException;
import io.tbon.DeadlineException;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.RequestFailedException;
import io.tbon.Threads;
import io.tbon.UnknownBrokerException;
import io.tbon.UnknownServiceException;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.codegen.Message;
import org.jspecify.annotations.Nullable;

/**
 * How a client's call ended. A failure reaches the client as the exception that the broker got.
 *
 * @param payload the answer, or the failure's message
 * @param lost the brokers of a {@link BrokerLostException}
 */
@Message
record ClientReply(Ending ending, Payload payload, BrokerSet lost) {
    enum Ending {
        ANSWERED,
        REQUEST_FAILED,
        UNKNOWN_BROKER,
        UNKNOWN_SERVICE,
        DEADLINE,
        BROKER_LOST,
        LIMIT,
        CLOSED,
        REFUSED,
        FAILED
    }

    static ClientReply of(Payload answer) {
        return new ClientReply(Ending.ANSWERED, answer, BrokerSet.EMPTY);
    }

    static ClientReply of(Throwable thrown) {
        Throwable failure = Causes.unwrap(thrown);
        BrokerSet lost = failure instanceof BrokerLostException loss ? loss.brokers() : BrokerSet.EMPTY;
        return new ClientReply(endingOf(failure), Payload.of(Threads.explain(failure)), lost);
    }

    ControlFrame to(int call) {
        return new ControlFrame(ControlFrame.Kind.REPLY, call, ClientReplyCodec.encode(this));
    }

    @Nullable
    RuntimeException failure(ClientConnection.Failure other) {
        return switch (ending) {
            case ANSWERED -> null;
            case REQUEST_FAILED -> new RequestFailedException(payload.text());
            case UNKNOWN_BROKER -> new UnknownBrokerException(payload.text());
            case UNKNOWN_SERVICE -> new UnknownServiceException(payload.text());
            case DEADLINE -> new DeadlineException(payload.text());
            case BROKER_LOST -> new BrokerLostException(payload.text(), lost);
            case LIMIT -> new LimitException(payload.text());
            case CLOSED -> new ClosedException(payload.text());
            case REFUSED -> new IllegalArgumentException(payload.text());
            case FAILED -> other.of(payload.text(), null);
        };
    }

    private static Ending endingOf(Throwable failure) {
        if (failure instanceof RequestFailedException) {
            return Ending.REQUEST_FAILED;
        } else if (failure instanceof UnknownBrokerException) {
            return Ending.UNKNOWN_BROKER;
        } else if (failure instanceof UnknownServiceException) {
            return Ending.UNKNOWN_SERVICE;
        } else if (failure instanceof DeadlineException) {
            return Ending.DEADLINE;
        } else if (failure instanceof BrokerLostException) {
            return Ending.BROKER_LOST;
        } else if (failure instanceof LimitException) {
            return Ending.LIMIT;
        } else if (failure instanceof ClosedException) {
            return Ending.CLOSED;
        }
        return failure instanceof IllegalArgumentException ? Ending.REFUSED : Ending.FAILED;
    }
}
