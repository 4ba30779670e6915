package io.tbon;

/** The tree has no broker of that number. */
public final class UnknownBrokerException extends TbonException {
    /** Names the cause. */
    public UnknownBrokerException(String message) {
        super(message);
    }
}
