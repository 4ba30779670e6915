package io.tbon.internal.aeron;

import io.tbon.LimitException;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.agrona.IoUtil;

/**
 * A private directory in shared memory for one media driver. Its owner holds a lock in it, so a later process can tell
 * that the owner was killed, and remove what it left.
 */
final class DriverDirectory implements AutoCloseable {
    private static final String PREFIX = "tbon-aeron-";
    private static final String LOCK = "lock";
    private static final long UNLOCKED_GRACE_MS = 60_000;

    private final Path path;
    private final FileChannel lock;

    /** Checks for room first, because touching a sparse mapping of a full file system crashes the JVM. */
    DriverDirectory(long neededBytes) throws IOException {
        File shared = new File("/dev/shm");
        File parent = shared.canWrite() ? shared : new File(System.getProperty("java.io.tmpdir"));
        String ours = PREFIX + ProcessHandle.current().pid() + "-";
        removeAbandoned(parent, ours);
        if (parent.getUsableSpace() < neededBytes) {
            throw new LimitException(parent + " has " + (parent.getUsableSpace() >> 10) + " KiB free, and "
                    + (neededBytes >> 10) + " KiB of shared memory are needed; raise its size");
        }
        path = parent.toPath().resolve(ours + Long.toHexString(System.nanoTime()) + "-" + hashCode());
        if (FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
            Files.createDirectory(
                    path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
            Files.createDirectory(path);
        }
        try {
            Path draft = path.resolve("unlocked");
            lock = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(draft, path.resolve(LOCK));
        } catch (IOException e) {
            IoUtil.delete(path.toFile(), true);
            throw e;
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

    /** Passes over this process's own, since merely closing a file drops the process's lock on it. */
    private static void removeAbandoned(File parent, String ours) {
        String[] names = parent.list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith(PREFIX) && !name.startsWith(ours) && isAbandoned(new File(parent, name).toPath())) {
                IoUtil.delete(new File(parent, name), true);
            }
        }
    }

    private static boolean isAbandoned(Path directory) {
        try {
            // Another user's directory could lead anywhere through a link.
            if (!Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS)
                    .getName()
                    .equals(System.getProperty("user.name"))) {
                return false;
            }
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
