package io.tbon.cli.nativeclient;

import io.tbon.Payload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * The pipe that is a native client's standard output, opened by the instance through procfs. A flood of output goes straight
 * into it, which saves two copies and three threads. One thread writes, and any may close it, which ends a write that waits.
 */
final class ClientPipe implements AutoCloseable {
    /** What goes by way of the client first, which then enlarges the pipe. */
    static final long FLOOD_BYTES = 4 << 20;

    private final FileChannel channel;

    private ClientPipe(FileChannel channel) {
        this.channel = channel;
    }

    /** Returns null unless the descriptor is the pipe that the client named: in another pid namespace, its pid is a stranger's. */
    static @Nullable ClientPipe open(int pid, String named) {
        Path descriptor = Path.of("/proc/" + pid + "/fd/1");
        try {
            boolean same = named.startsWith("pipe:[")
                    && Files.readSymbolicLink(descriptor).toString().equals(named);
            return same ? new ClientPipe(FileChannel.open(descriptor, StandardOpenOption.WRITE)) : null;
        } catch (IOException outOfReach) {
            return null;
        }
    }

    void write(Payload bytes) throws IOException {
        for (ByteBuffer rest = bytes.buffer(); rest.hasRemaining(); ) {
            channel.write(rest);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            System.getLogger("io.tbon.cli").log(System.Logger.Level.DEBUG, "cannot close a client's pipe", e);
        }
    }
}
