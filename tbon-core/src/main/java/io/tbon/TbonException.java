package io.tbon;

/**
 * A failure of the tree, or of an operation on it, with a message of one line that is fit to show a user. It and its
 * subclasses hold no buffer, and any thread may read them.
 */
public class TbonException extends RuntimeException {
    /** Names the cause. */
    public TbonException(String message) {
        super(message);
    }

    /** Names the cause, and keeps the exception behind it. */
    public TbonException(String message, Throwable cause) {
        super(message, cause);
    }
}
