package io.tbon.job.internal.files;

import io.tbon.Payload;
import io.tbon.codegen.Message;
import io.tbon.job.internal.shared.PathBytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/**
 * One thing in a directory that is copied. A listing starts with the directory itself, and has each directory before what it holds. The bytes
 * of its regular files follow each other, in that order, as the copy's content.
 *
 * @param path its bytes after those of the directory's path, so empty or with a slash first
 * @param permissions as in {@code rwxr-x---}
 * @param size a regular file's length
 * @param target what a link holds
 */
@Message
record ListedFile(Payload path, Kind kind, String permissions, long size, Payload target) {
    private static final Payload SLASH = Payload.of("/");

    enum Kind {
        DIRECTORY,
        FILE,
        LINK
    }

    /** Returns where it is in a directory, given the bytes of that one's path. */
    Path in(Payload directory) {
        return PathBytes.toPath(Payload.concat(List.of(directory, path)));
    }

    /** Returns the bytes of a name or a link's target, which unlike those of {@link PathBytes} may be relative. */
    static Payload bytesOf(Path target) {
        Payload absolute = PathBytes.of(Path.of("/").resolve(target));
        return target.isAbsolute() ? absolute : absolute.slice(1, absolute.length() - 1);
    }

    Path targetPath() {
        if (target.byteAt(0) == '/') {
            return PathBytes.toPath(target);
        }
        Path absolute = PathBytes.toPath(Payload.concat(List.of(SLASH, target)));
        return absolute.subpath(0, absolute.getNameCount());
    }

    void applyPermissions(Path file) throws IOException {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    }
}
