package io.tbon.pmi.internal.protocol;

/** A rank asked for what it may not have at this moment. The job itself is unharmed. */
public final class MisuseException extends IllegalStateException {
    public MisuseException(String message) {
        super(message);
    }
}
