package io.tbon.pmi.internal.pmix;

import io.tbon.pmi.internal.port.SocketLoop;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A private directory in shared memory, for a server or for the ranks of one job in one process. It is made only if they use PMIx.
 * Its owner holds a lock in it, by which a later process can tell that the owner was killed.
 */
public final class SessionDirectory {
    private static final String PARENT = "/dev/shm";
    private static final String PREFIX = "tbon-pmix-";
    private static final String LOCK = "lock";

    /** With less, the ranks would be killed as they touch their shared memory. */
    private static final long NEEDED_BYTES = 64 * 1024;

    private final String path;
    private @Nullable FileChannel lock;

    /** Every user can read the name, so it holds nothing of the namespace. */
    SessionDirectory(long pid) {
        path = PARENT + "/" + PREFIX + pid + "-"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    /** Removes those whose owner has gone. The lock speaks for an owner whose pids this process cannot see. */
    public static void sweep() {
        for (String name : Objects.requireNonNullElse(new File(PARENT).list(), new String[0])) {
            int pidEnd = name.startsWith(PREFIX) ? name.indexOf('-', PREFIX.length()) : -1;
            if (pidEnd > 0 && !new File("/proc", name.substring(PREFIX.length(), pidEnd)).exists()) {
                Path directory = Path.of(PARENT, name);
                if (isOwnAndUnlocked(directory)) {
                    delete(directory);
                }
            }
        }
    }

    String path() {
        return path;
    }

    synchronized void create() throws IOException {
        File parent = new File(PARENT);
        if (parent.getTotalSpace() > 0 && parent.getUsableSpace() < NEEDED_BYTES) {
            throw new IOException(PARENT + " is full, and libpmix and its ranks keep their files there");
        }
        try {
            Files.createDirectory(
                    Path.of(path), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            lock = FileChannel.open(Path.of(path, LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            lock.tryLock();
        } catch (IOException e) {
            throw new IOException("cannot make the directory " + path + " for libpmix: " + e, e);
        }
    }

    synchronized void delete() {
        if (lock != null) {
            delete(Path.of(path));
            SocketLoop.closeQuietly(lock);
        }
    }

    private static boolean isOwnAndUnlocked(Path directory) {
        try {
            if (!Files.getOwner(directory, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(Path.of("/proc/self")))) {
                return false;
            }
            try (FileChannel file =
                    FileChannel.open(directory.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                return file.tryLock() != null;
            }
        } catch (IOException | OverlappingFileLockException e) {
            return false;
        }
    }

    /** Goes on past a file that a dying process has just removed. */
    private static void delete(Path top) {
        try {
            if (Files.isDirectory(top, LinkOption.NOFOLLOW_LINKS)) {
                try (DirectoryStream<Path> entries = Files.newDirectoryStream(top)) {
                    for (Path entry : entries) {
                        delete(entry);
                    }
                }
            }
            Files.deleteIfExists(top);
        } catch (IOException e) {
            System.getLogger("io.tbon.pmi").log(System.Logger.Level.DEBUG, "cannot remove " + top, e);
        }
    }
}
