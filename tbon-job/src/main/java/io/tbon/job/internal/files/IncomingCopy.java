package io.tbon.job.internal.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tbon.Payload;
import io.tbon.job.internal.files.ListedFile.Kind;
import io.tbon.job.internal.shared.DescriptorPaths;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.shared.Sha256;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A file or a directory on its way. It grows in a {@link Workspace}, and takes its name once it is whole. Every call may block. */
final class IncomingCopy implements Closeable {
    private final List<ListedFile> listing;
    private final Path named;
    private final Payload destination;
    private final Optional<List<String>> inUse;
    private final Workspace workspace;
    private final MessageDigest digest = Sha256.start();

    /** The regular files, by where in the content they start. */
    private final NavigableMap<Long, ListedFile> files = new TreeMap<>();

    private Payload partial = Payload.EMPTY;
    private @Nullable FileChannel channel;
    private long channelStart = -1;
    private long digestedBytes;

    IncomingCopy(CopyStep.Open copy) {
        listing = ListedFileCodec.decodeAll(copy.listing());
        boolean into = Files.isDirectory(PathBytes.toPath(copy.destination()));
        destination = into ? PathBytes.resolve(copy.destination(), copy.name()) : copy.destination();
        named = PathBytes.toPath(destination);
        inUse = copy.inUse();
        workspace = new Workspace(named);
    }

    /** Makes all that is listed, with the files still empty. */
    void begin() throws IOException {
        DescriptorPaths.requireNone(named);
        checkWayIsFree();
        Path free = workspace.create();
        if (inUse.isPresent()) {
            OldVersions.remove(named, Files.getOwner(free.getParent()), inUse.get());
        }
        partial = PathBytes.of(free);
        long offset = 0;
        for (ListedFile entry : listing) {
            switch (entry.kind()) {
                case DIRECTORY -> Workspace.createPrivate(entry.in(partial));
                case LINK -> Files.createSymbolicLink(entry.in(partial), entry.targetPath());
                case FILE -> Files.createFile(entry.in(partial));
            }
            if (entry.size() > 0) {
                files.put(offset, entry);
                offset += entry.size();
            }
        }
    }

    void write(long offset, Payload chunk) throws IOException {
        for (ByteBuffer bytes = chunk.buffer().slice(); bytes.position() < chunk.length(); ) {
            long at = offset + bytes.position();
            long room = roomAt(at);
            if (room <= 0) {
                throw new IOException("it has more bytes than its listing says");
            }
            bytes.limit(bytes.position() + (int) Math.min(room, chunk.length() - bytes.position()));
            channelAt(at).write(bytes, at - channelStart);
        }
        if (offset == digestedBytes) {
            digestUpTo(offset + chunk.length());
        }
    }

    /** Throws unless what was read back is what was sent. */
    void verify(Payload expectedDigest) throws IOException {
        for (long start : files.keySet()) {
            channelAt(start).force(true);
        }
        digestUpTo(Long.MAX_VALUE);
        closeChannel();
        if (!MessageDigest.isEqual(digest.digest(), expectedDigest.toArray())) {
            throw new IOException("what was written differs from the source");
        }
    }

    /** What is new appears with one rename. A directory that is there keeps its mode and its other files. */
    void putInPlace() throws IOException {
        checkWayIsFree();
        Deque<ListedFile> newDirectories = new ArrayDeque<>();
        for (ListedFile entry : listing) {
            if (entry.kind() == Kind.FILE) {
                entry.applyPermissions(entry.in(partial));
            } else if (entry.kind() == Kind.DIRECTORY && !Files.isDirectory(entry.in(destination))) {
                newDirectories.push(entry);
            }
        }
        for (ListedFile entry : listing) {
            // One that is missing has gone with its directory.
            if (Files.exists(entry.in(partial), NOFOLLOW_LINKS)) {
                move(entry);
            }
        }
        // Last, and from the inside out, since a mode may forbid the rest.
        for (ListedFile entry : newDirectories) {
            entry.applyPermissions(entry.in(destination));
        }
    }

    /** Removes whatever was not put in place. */
    @Override
    public void close() throws IOException {
        try (workspace) {
            closeChannel();
        }
    }

    /** A directory may appear at any time, from another host that shares the file system. */
    private void move(ListedFile entry) throws IOException {
        Path target = entry.in(destination);
        try {
            if (entry.kind() != Kind.DIRECTORY || !Files.isDirectory(target)) {
                Files.move(entry.in(partial), target, StandardCopyOption.ATOMIC_MOVE);
            }
        } catch (IOException e) {
            if (entry.kind() != Kind.DIRECTORY || !Files.isDirectory(target)) {
                throw e;
            }
        }
    }

    /** Finds what would stop the renames half way. */
    private void checkWayIsFree() throws IOException {
        for (ListedFile entry : listing) {
            Path there = entry.in(destination);
            String what = entry.path().isEmpty()
                    ? "what is there"
                    : named.relativize(there).toString();
            if (entry.kind() != Kind.DIRECTORY) {
                boolean innerLink = !entry.path().isEmpty() && Files.isSymbolicLink(there);
                require(
                        innerLink || !Files.exists(there) || Files.isRegularFile(there),
                        what + " is not a regular file");
            } else if (Files.exists(there, NOFOLLOW_LINKS)) {
                require(Files.isDirectory(there, NOFOLLOW_LINKS), what + " is not a directory");
                require(Files.isWritable(there), what + " cannot be written");
            }
        }
    }

    private static void require(boolean holds, String otherwise) throws IOException {
        if (!holds) {
            throw new IOException(otherwise);
        }
    }

    /** Reads back what is written while more is on its way, so that little is left for the end. */
    private void digestUpTo(long end) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(FileSender.CHUNK_BYTES);
        while (digestedBytes < end && roomAt(digestedBytes) > 0) {
            bytes.clear().limit((int) Math.min(bytes.capacity(), end - digestedBytes));
            if (channelAt(digestedBytes).read(bytes, digestedBytes - channelStart) < 0) {
                return;
            }
            digestedBytes += bytes.position();
            digest.update(bytes.flip());
        }
    }

    /** Returns how many bytes from that offset of the content on belong to one file. */
    private long roomAt(long offset) {
        Map.Entry<Long, ListedFile> file = files.floorEntry(offset);
        return file == null ? 0 : file.getValue().size() - (offset - file.getKey());
    }

    /** Returns the file that has that offset of the content. One is open at a time. */
    private FileChannel channelAt(long offset) throws IOException {
        Map.Entry<Long, ListedFile> file = files.floorEntry(offset);
        if (channel == null || channelStart != file.getKey()) {
            closeChannel();
            channel = FileChannel.open(file.getValue().in(partial), StandardOpenOption.READ, StandardOpenOption.WRITE);
            channelStart = file.getKey();
        }
        return channel;
    }

    private void closeChannel() throws IOException {
        if (channel != null) {
            channel.close();
            channel = null;
        }
    }
}
