package io.tbon.bootstrap;

import io.tbon.TbonException;

/**
 * An instance could not be reached, or could not do what was asked. The message is one line that names the cause. It is
 * thrown on the calling thread and holds no buffer.
 */
public class InstanceException extends TbonException {
    /** A failure that the message explains. */
    public InstanceException(String message) {
        super(message);
    }

    /** A failure that the message explains, with the exception behind it. */
    public InstanceException(String message, Throwable cause) {
        super(message, cause);
    }
}
