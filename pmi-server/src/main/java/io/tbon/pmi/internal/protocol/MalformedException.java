package io.tbon.pmi.internal.protocol;

/** A rank sent bytes to which the protocol has no reply. */
final class MalformedException extends Exception {
    MalformedException(String reason) {
        super(reason, null, false, false);
    }
}
