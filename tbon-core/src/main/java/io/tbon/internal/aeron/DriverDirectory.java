package io.tbon.internal.aeron;

import io.tbon.LimitException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.Objects;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * A private directory in shared memory for one media driver. Its owner holds a lock in it, so a later process can tell
 * that the owner was killed, and remove what it left.
 */
final class DriverDirectory implements AutoCloseable {
    private static final String PREFIX = "tbon-aeron-";
    private static final String LOCK = "lock";
    private static final long UNLOCKED_GRACE_MS = 60_000;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(64 * 1024).asReadOnlyBuffer();

    private static final int START_TIME_FIELD = 22;

    private final File parent;
    private final String ours = PREFIX + ProcessHandle.current().pid() + "-" + startTime() + "-";
    private final long neededBytes;
    private Path path;
    private FileChannel lock;

    /** What the file system calls the lock's file. No other file can be called so while that is open. */
    private @Nullable Object lockKey;

    /** Claims room in its name, so that processes which start together do not each count on the same. */
    DriverDirectory(File parent, long neededBytes) throws IOException {
        this.parent = parent;
        this.neededBytes = neededBytes;
        create();
        long claimedBytes = sweep(parent, ours, Files.getOwner(path));
        if (parent.getUsableSpace() < neededBytes || parent.getTotalSpace() < claimedBytes) {
            close();
            throw new LimitException(parent + " has " + (parent.getUsableSpace() >> 20) + " of "
                    + (parent.getTotalSpace() >> 20) + " MiB free, and the processes here need " + (claimedBytes >> 20)
                    + " MiB of shared memory; raise its size");
        }
    }

    static File sharedMemory() {
        File shared = new File("/dev/shm");
        return shared.canWrite() ? shared : new File(System.getProperty("java.io.tmpdir"));
    }

    /**
     * Makes a new directory if this one has been removed, as logind does at a user's last logout, and returns whether it did. What is
     * mapped lives on. The new one has a new name, since anyone may have taken the old.
     */
    boolean renewIfRemoved() {
        try {
            if (Files.exists(path.resolve(LOCK)) && Objects.equals(lockKey, keyOfLock())) {
                return false;
            }
            FileChannel old = lock;
            create();
            old.close();
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "the directory in " + parent + " was removed, and no new one can be made", e);
        }
    }

    boolean holds(File file) {
        return path.equals(file.toPath().getParent());
    }

    File file(String name) {
        return path.resolve(name).toFile();
    }

    /** Writes zeros, after which those pages are the file's own. Unlike touching a mapping, a write can fail in order. */
    void fill(File file, long offset, long lengthBytes) {
        try (FileChannel channel =
                FileChannel.open(file.toPath(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            for (long done = 0; done < lengthBytes; ) {
                done += channel.write(
                        ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), lengthBytes - done)), offset + done);
            }
        } catch (IOException e) {
            if (parent.getUsableSpace() < lengthBytes) {
                throw new LimitException(parent + " is full, and a stream needs more shared memory; raise its size");
            }
            throw new UncheckedIOException(e);
        }
    }

    /** For the driver to create. */
    String driverPath() {
        return path.resolve("driver").toString();
    }

    @Override
    public void close() throws IOException {
        IoUtil.delete(path.toFile(), true);
        lock.close();
    }

    /** When this process began, which tells it from an earlier one with its id, as in a container that has restarted. See proc(5). */
    private static String startTime() throws IOException {
        File stat = new File("/proc/self/stat");
        if (!stat.canRead()) {
            return "0";
        }
        try (InputStream in = new FileInputStream(stat)) {
            String line = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            // The second field is a name in brackets, which may hold anything.
            return line.substring(line.lastIndexOf(')')).split(" ", -1)[START_TIME_FIELD - 2];
        }
    }

    private void create() throws IOException {
        Path next = parent.toPath()
                .resolve(ours + Long.toHexString(System.nanoTime()) + "-" + hashCode() + "-" + neededBytes);
        if (FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
            Files.createDirectory(
                    next, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
            Files.createDirectory(next);
        }
        path = next;
        try {
            Path draft = path.resolve("unlocked");
            lock = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(draft, path.resolve(LOCK));
            lockKey = keyOfLock();
        } catch (IOException e) {
            IoUtil.delete(path.toFile(), true);
            throw e;
        }
    }

    private @Nullable Object keyOfLock() throws IOException {
        return Files.readAttributes(path.resolve(LOCK), BasicFileAttributes.class)
                .fileKey();
    }

    /**
     * Removes what is abandoned, and returns the bytes that the rest claim. It passes over this process's own, since merely
     * closing a file drops the process's lock on it.
     */
    private static long sweep(File parent, String ours, UserPrincipal user) {
        long claimedBytes = 0;
        String[] names = parent.list();
        for (String name : names == null ? new String[0] : names) {
            File directory = new File(parent, name);
            if (!name.startsWith(PREFIX) || (!name.startsWith(ours) && !isOwnedBy(directory.toPath(), user))) {
                continue;
            }
            if (!name.startsWith(ours) && isAbandoned(directory.toPath())) {
                IoUtil.delete(directory, true);
            } else {
                claimedBytes += claimOf(name);
            }
        }
        return claimedBytes;
    }

    private static long claimOf(String name) {
        try {
            return Long.parseLong(name.substring(name.lastIndexOf('-') + 1));
        } catch (NumberFormatException notOurs) {
            return 0;
        }
    }

    /** Another user's directory could lead anywhere through a link. Users are compared by number, as some have no name. */
    private static boolean isOwnedBy(Path directory, UserPrincipal user) {
        try {
            return Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS).equals(user);
        } catch (IOException gone) {
            return false;
        }
    }

    private static boolean isAbandoned(Path directory) {
        try {
            if (!Files.exists(directory.resolve(LOCK))) {
                return System.currentTimeMillis() - directory.toFile().lastModified() > UNLOCKED_GRACE_MS;
            }
            try (FileChannel theirs = FileChannel.open(directory.resolve(LOCK), StandardOpenOption.WRITE)) {
                return theirs.tryLock() != null;
            }
        } catch (IOException | OverlappingFileLockException e) {
            return false;
        }
    }
}
