package io.tbon.internal.wire;

import io.tbon.BrokerLostException;
import io.tbon.BrokerSet;
import io.tbon.ClosedException;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.RequestFailedException;
import io.tbon.ShutdownException;
import io.tbon.StartException;
import io.tbon.TbonException;
import io.tbon.Threads;
import io.tbon.UnknownServiceException;

/** A value, or a failure in a form that can cross the tree and become its exception again. */
public record Outcome(byte status, Payload body) {
    public static final Outcome NOTHING = new Outcome((byte) 0, Payload.EMPTY);

    private static final int MAX_MESSAGE_LENGTH = 4096;

    /** The order is part of the wire format. */
    public enum Failure {
        REQUEST_FAILED,
        UNKNOWN_SERVICE,
        BROKER_LOST,
        LIMIT,
        CLOSED,
        START,
        SHUTDOWN;

        public Outcome because(String message) {
            return because(message, BrokerSet.EMPTY);
        }

        @SuppressWarnings("EnumOrdinal")
        public Outcome because(String message, BrokerSet brokers) {
            String shortened = message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH));
            return new Outcome(
                    (byte) (ordinal() + 1),
                    Payload.writer()
                            .putString(shortened)
                            .append(brokers.encode())
                            .build());
        }
    }

    public static Outcome of(Payload value) {
        return value.isEmpty() ? NOTHING : new Outcome((byte) 0, value);
    }

    /** The failure of a user's handler or reducer. */
    public static Outcome thrown(Throwable thrown) {
        return (thrown instanceof LimitException ? Failure.LIMIT : Failure.REQUEST_FAILED)
                .because(Threads.explain(thrown));
    }

    public boolean failed() {
        return status != 0;
    }

    @SuppressWarnings("EnumOrdinal")
    public boolean is(Failure kind) {
        return status == kind.ordinal() + 1;
    }

    /** A failure's message. */
    public String message() {
        return body.reader().getString();
    }

    /** The same kind of failure, without its brokers. */
    public Outcome withMessage(String message) {
        return Failure.values()[status - 1].because(message);
    }

    public Payload encode() {
        return Payload.writer().putInt(status).append(body).build();
    }

    public static Outcome decode(Payload encoded) {
        PayloadReader in = encoded.reader();
        return new Outcome((byte) in.getInt(), in.rest());
    }

    public TbonException exception() {
        PayloadReader in = body.reader();
        String message = in.getString();
        BrokerSet brokers = BrokerSet.decode(in.rest());
        return switch (Failure.values()[status - 1]) {
            case REQUEST_FAILED -> new RequestFailedException(message);
            case UNKNOWN_SERVICE -> new UnknownServiceException(message);
            case BROKER_LOST -> new BrokerLostException(message, brokers);
            case LIMIT -> new LimitException(message);
            case CLOSED -> new ClosedException(message);
            case START -> new StartException(message, brokers);
            case SHUTDOWN -> new ShutdownException(message, brokers);
        };
    }
}
