package io.tbon.job.internal.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tbon.job.internal.shared.StagedName;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Keeps the versions of a staged program from piling up. Every call may block. */
final class OldVersions {
    /** A younger one may be for a job that has not been launched yet, or for another instance's. */
    private static final Duration KEPT_FOR = Duration.ofHours(1);

    private OldVersions() {}

    /** Removes that user's old versions beside a staged program that is arriving, but for those in use. Beside any other file it does nothing. */
    static void remove(Path arriving, UserPrincipal user, List<String> inUse) {
        String name = arriving.getFileName().toString();
        if (StagedName.versionsIn(name).isEmpty()) {
            return;
        }
        String program = StagedName.withoutVersion(name);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(arriving.getParent())) {
            if (Files.isRegularFile(arriving, NOFOLLOW_LINKS)) {
                // Another copy that took it for old might remove it just after this one has replaced it.
                Files.setLastModifiedTime(arriving, FileTime.from(Instant.now()));
            }
            for (Path file : files) {
                String other = file.getFileName().toString();
                List<String> versions = StagedName.versionsIn(other);
                if (!versions.isEmpty()
                        && StagedName.withoutVersion(other).equals(program)
                        && Collections.disjoint(versions, inUse)
                        && isOld(file, user)) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            System.getLogger(OldVersions.class.getName())
                    .log(Level.DEBUG, "an old version is left for the next copy", e);
        }
    }

    private static boolean isOld(Path file, UserPrincipal user) throws IOException {
        PosixFileAttributes found = Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
        return found.isRegularFile()
                && found.owner().equals(user)
                && found.lastModifiedTime().toInstant().isBefore(Instant.now().minus(KEPT_FOR));
    }
}
