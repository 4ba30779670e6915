package io.tbon;

/** The broker that was asked has no service of that name. */
public final class UnknownServiceException extends TbonException {
    /** Names the cause. */
    public UnknownServiceException(String message) {
        super(message);
    }
}
