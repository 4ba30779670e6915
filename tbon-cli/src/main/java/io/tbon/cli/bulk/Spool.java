package io.tbon.cli.bulk;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tbon.Payload;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stream of one task, until the task has ended. What is more than a little waits in a file that has no name. */
final class Spool implements Closeable {
    private static final int MEMORY_BYTES = 64 << 10;

    private final List<Payload> pieces = new ArrayList<>();
    private long bytes;
    private @Nullable FileChannel file;

    /** Returns whether adding so many bytes would touch the disk. */
    boolean spills(long moreBytes) {
        return bytes + moreBytes > MEMORY_BYTES;
    }

    void add(Payload piece, Path directory) throws IOException {
        if (!spills(piece.length())) {
            pieces.add(piece);
        } else {
            file = file == null
                    ? FileChannel.open(Files.createTempFile(directory, "tbon-bulk", ""), READ, WRITE, DELETE_ON_CLOSE)
                    : file;
            piece.writeTo(Channels.newOutputStream(file));
        }
        bytes += piece.length();
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    /** Each write has an array of its own, since a native client's stream keeps them until it is flushed. */
    void writeTo(OutputStream out) throws IOException {
        for (Payload piece : pieces) {
            piece.writeTo(out);
        }
        if (file != null) {
            InputStream in = Channels.newInputStream(file.position(0));
            for (byte[] chunk = in.readNBytes(MEMORY_BYTES); chunk.length > 0; chunk = in.readNBytes(MEMORY_BYTES)) {
                out.write(chunk);
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }
}
