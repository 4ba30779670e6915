package io.tbon.job.internal.store;

import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.job.Output;
import io.tbon.job.internal.layout.Varints;

/**
 * Where a detached job's output is, on the host of its leader.
 *
 * @param order who wrote what, in {@link Varints}: for each run of bytes, twice the rank and 1 more for standard error, and then its length.
 *     It may stop before the output does.
 * @param whole whether the job has ended, and this tells of all that it wrote
 */
@Message
public record KeptOutput(Part stdout, Part stderr, Payload order, boolean whole) {
    public static final KeptOutput NONE = new KeptOutput(Part.NONE, Part.NONE, Payload.EMPTY, false);

    /**
     * One stream's file.
     *
     * @param path empty until the first byte
     * @param checksum the CRC-32 of its bytes, which tells it from a later file of the same name
     * @param inFallback whether it is in the state directory, since the job's own could not be written
     */
    public record Part(Payload path, long length, long checksum, boolean inFallback) {
        public static final Part NONE = new Part(Payload.EMPTY, 0, 0, false);
    }

    public Part of(Output.Stream stream) {
        return stream == Output.Stream.STDOUT ? stdout : stderr;
    }

    public long length() {
        return stdout.length() + stderr.length();
    }

    /** Returns whether any file is to go when the job leaves the history. Those in the job's directory are the user's. */
    public boolean usesFallback() {
        return stdout.inFallback() || stderr.inFallback();
    }
}
