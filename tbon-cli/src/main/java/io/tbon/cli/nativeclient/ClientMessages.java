package io.tbon.cli.nativeclient;

import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.job.ResourceLimits;
import java.util.ArrayList;
import java.util.List;

/** What the native client and the {@link CommandService} tell each other. {@code client.c} reads and writes the same. */
final class ClientMessages {
    /**
     * A command, with all of its caller's that it may need.
     *
     * @param release the client's version
     * @param uri the one by which it came
     * @param descriptors where its standard input, output and error lead
     * @param pid the client's, as it knows it
     * @param rehearsal whether the instance itself asks; the native client leaves this out
     */
    @Message
    record TypedCommand(
            String release,
            String uri,
            List<Payload> words,
            List<Payload> environment,
            Payload directory,
            ResourceLimits limits,
            List<String> descriptors,
            int pid,
            boolean rehearsal) {}

    /** What the instance has the client do. */
    enum Deed {
        /** The number is the handle for its news. */
        BEGIN,
        /** Start the JVM after all. Nothing has been done. */
        USE_JVM,
        /** Write the bytes to the descriptor of that number. */
        WRITE,
        /** The same, and then send {@link Happening#WRITTEN}. */
        FLUSH,
        /** Pass on the signals that would end it, and Ctrl-Z as STOP and CONT. */
        CATCH_SIGNALS,
        /** Bear with silence for that many milliseconds, or with 0 for ever, in place of 30 s. Then print the bytes and fail. */
        WAIT,
        /**
         * Print the bytes if the instance goes away. Unless the number is 0, send standard input, each piece when the last is
         * answered with any byte.
         */
        FOLLOW_JOB,
        /** Exit with that number. */
        EXIT
    }

    /**
     * One item of a command's stream, which the bytes follow.
     *
     * @param lane which of two threads writes, so that a job's output that is stuck holds up none of tbon's own lines
     */
    @Message
    record ClientOrder(Deed deed, int number, int lane) {
        Payload with(List<Payload> bytes) {
            List<Payload> parts = new ArrayList<>(List.of(ClientOrderCodec.encodeAll(List.of(this))));
            parts.addAll(bytes);
            return Payload.concat(parts);
        }
    }

    /** What a client tells. */
    enum Happening {
        /** The lane of that number has written all. Any bytes say why it could not. */
        WRITTEN,
        /** It got the signal of that number. */
        SIGNAL,
        /** The bytes are its next input, or none at the end. */
        INPUT
    }

    @Message
    record ClientNews(int handle, Happening what, int number, Payload bytes) {}

    private ClientMessages() {}
}
