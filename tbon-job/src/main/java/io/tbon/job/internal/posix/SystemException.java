package io.tbon.job.internal.posix;

import io.tbon.jni.internal.shared.Libc;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;

/** A system call failed. The message is the C library's text for the error. */
public final class SystemException extends IOException {
    public static final int ENOENT = 2;
    public static final int EINTR = 4;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EISDIR = 21;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;

    private final int errno;

    SystemException(int errno) {
        this(errno, RawText.decode(Libc.stringAt(Libc.strerror(errno))));
    }

    SystemException(int errno, String message) {
        super(message);
        this.errno = errno;
    }

    /** Returns the result of a call of {@link Libc}, unless that says it failed. */
    static int check(int result) throws SystemException {
        if (result < 0) {
            throw new SystemException(Libc.errno());
        }
        return result;
    }

    public int errno() {
        return errno;
    }
}
