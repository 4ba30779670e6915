package io.tbon;

/** A stated limit, or one of the system, was reached. The message names it. */
public final class LimitException extends TbonException {
    /** Names the cause. */
    public LimitException(String message) {
        super(message);
    }
}
