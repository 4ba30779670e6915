package io.tbon.bootstrap.internal.control;

import io.tbon.bootstrap.internal.net.ThisHost;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The directory that only this user can enter, and that holds the control socket. Its name carries the host, because
 * hosts may share a temporary directory and a socket looks dead from any other host.
 */
final class SocketDirectory implements SocketPlace {
    private static final String SOCKET = "socket";
    private static final int MAX_SOCKET_PATH_BYTES = 100;
    private static final long BIND_PATIENCE_MS = 60_000;

    private final Path parent;
    private final String prefix;
    private final Path directory;

    SocketDirectory(Path temporary, String hostName) throws IOException {
        prefix = "tbon-ctl-" + Integer.toHexString(hostName.hashCode()) + "-";
        boolean fits = temporary.toString().getBytes(StandardCharsets.UTF_8).length + prefix.length() + 24
                <= MAX_SOCKET_PATH_BYTES;
        parent = fits ? temporary : Path.of("/tmp");
        directory = create();
    }

    @Override
    public Path socket() {
        return directory.resolve(SOCKET);
    }

    @Override
    public void remove() {
        remove(directory);
    }

    /** Removes this user's directories whose process was killed: nothing listens there, and their maker has ended. */
    @Override
    public void removeStale() {
        String[] names = parent.toFile().list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith(prefix) && isStale(parent.resolve(name))) {
                remove(parent.resolve(name));
            }
        }
    }

    private Path create() throws IOException {
        while (true) {
            // Creation is exclusive, so the name need not be secret, and SecureRandom is slow to start.
            String name = prefix + ProcessHandle.current().pid() + "-"
                    + Integer.toHexString(ThreadLocalRandom.current().nextInt());
            try {
                return Files.createDirectory(
                        parent.resolve(name),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } catch (FileAlreadyExistsException taken) {
                // The next round draws another name.
            }
        }
    }

    private boolean isStale(Path other) {
        try {
            String name = other.getFileName().toString();
            long pid = Long.parseLong(name.substring(prefix.length(), name.lastIndexOf('-')));
            return !ThisHost.runs(pid)
                    && Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                    && Files.getAttribute(other, "unix:uid", LinkOption.NOFOLLOW_LINKS)
                            .equals(Files.getAttribute(directory, "unix:uid"))
                    && !listens(other.resolve(SOCKET))
                    && !mayBeAboutToBind(other);
        } catch (IOException | NumberFormatException | IndexOutOfBoundsException notOurs) {
            return false;
        }
    }

    private static boolean mayBeAboutToBind(Path other) throws IOException {
        return !Files.exists(other.resolve(SOCKET), LinkOption.NOFOLLOW_LINKS)
                && System.currentTimeMillis() - Files.getLastModifiedTime(other).toMillis() < BIND_PATIENCE_MS;
    }

    /** The pid alone cannot tell, as the maker may be in another pid namespace. */
    static boolean listens(Path socket) throws IOException {
        if (!Files.exists(socket, LinkOption.NOFOLLOW_LINKS)) {
            return false;
        }
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
            return true;
        } catch (ConnectException refused) {
            return false;
        }
    }

    private static void remove(Path directory) {
        File socket = directory.resolve(SOCKET).toFile();
        if (socket.delete() || !socket.exists()) {
            directory.toFile().delete();
        }
    }
}
