package io.tbon.job.internal.kept;

import io.tbon.Payload;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.posix.ChildLimits;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.PrivateFiles;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The file of one stream of a detached job. It is made at the first byte, and is open only during a write, since every child starts with
 * a copy of our descriptors and on NFS waits to close such a one. One thread at a time uses it, and may block.
 */
final class KeptFile {
    private final JobSpec spec;
    private final Supplier<Path> fallback;
    private final String stem;
    private final String suffix;
    private final CRC32 checksum = new CRC32();
    private @Nullable Path path;
    private Payload name = Payload.EMPTY;
    private long length;
    private boolean inFallback;

    /** The file goes in the job's directory, or where that cannot be written in the other. */
    KeptFile(long job, JobSpec spec, String suffix, Supplier<Path> fallback) {
        this.spec = spec;
        this.suffix = suffix;
        this.fallback = fallback;
        stem = "tbon-" + job;
    }

    /** Removes a job's file, unless another has taken its name: instances without a state directory share the fallback. */
    static void remove(KeptOutput.Part part) throws IOException {
        Path file = PathBytes.toPath(part.path());
        CRC32 found = new CRC32();
        try (InputStream in = new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), found)) {
            in.skipNBytes(part.length());
        } catch (NoSuchFileException | EOFException goneOrAnothers) {
            return;
        }
        if (found.getValue() == part.checksum()) {
            Files.deleteIfExists(file);
        }
    }

    KeptOutput.Part describe() {
        return new KeptOutput.Part(name, length, checksum.getValue(), inFallback);
    }

    /** After a failure it can be called again with the same bytes. */
    void append(byte[] bytes) throws IOException {
        if (bytes.length == 0) {
            return;
        } else if (path != null) {
            write(path, bytes);
            return;
        }
        try {
            begin(PathBytes.toPath(spec.directory()), bytes);
        } catch (IOException unwritable) {
            Path other = fallback.get();
            PrivateFiles.makeDirectory(other);
            begin(other, bytes);
            inFallback = true;
        }
    }

    private void begin(Path directory, byte[] bytes) throws IOException {
        Path file = create(directory);
        try {
            write(file, bytes);
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw e;
        }
        path = file;
        name = PathBytes.of(file);
    }

    /** Another instance's job may have had the same id. */
    private Path create(Path directory) throws IOException {
        int before = ChildLimits.setThreadUmask(spec.limits());
        try {
            for (int count = 1; ; count++) {
                Path file = directory.resolve(stem + (count == 1 ? "" : "-" + count) + suffix);
                try {
                    return Files.createFile(file);
                } catch (FileAlreadyExistsException taken) {
                    // The next name, then.
                }
            }
        } finally {
            ChildLimits.restoreUmask(before);
        }
    }

    /** A file that its user has moved or deleted is begun again, with a hole for what it had. */
    private void write(Path file, byte[] bytes) throws IOException {
        try (FileChannel channel = FileChannel.open(
                file,
                Set.of(StandardOpenOption.WRITE, StandardOpenOption.CREATE, LinkOption.NOFOLLOW_LINKS),
                PrivateFiles.FILE)) {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                channel.write(rest, length + rest.position());
            }
        }
        checksum.update(bytes);
        length += bytes.length;
    }
}
