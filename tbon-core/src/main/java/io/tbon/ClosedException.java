package io.tbon;

/** The instance has stopped, or this process is no longer part of it. */
public final class ClosedException extends TbonException {
    /** Names the cause. */
    public ClosedException(String message) {
        super(message);
    }
}
