package io.tbon;

/** The deadline passed before the answer came. The handler may have run. */
public final class DeadlineException extends TbonException {
    /** Names the cause. */
    public DeadlineException(String message) {
        super(message);
    }
}
