package io.tbon.job.internal.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tbon.job.internal.shared.LocalFiles;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Keeps the versions of a staged program from piling up on a host's own disk. Every call may block. */
final class OldVersions {
    /** A younger one may be for a job that has not been launched yet. */
    private static final Duration KEPT_FOR = Duration.ofHours(1);

    private OldVersions() {}

    /**
     * Removes that user's old versions beside a staged program that is arriving.
     *
     * @param listed the versions of this instance's jobs. They stay, and so do those that run here for any other.
     */
    static void remove(Path arriving, UserPrincipal user, List<String> listed) {
        try {
            if (Files.isRegularFile(arriving, NOFOLLOW_LINKS)) {
                // Another copy that took it for old might remove it just after this one has replaced it.
                Files.setLastModifiedTime(arriving, FileTime.from(Instant.now()));
            }
            if (!LocalFiles.isSeenOnlyHere(Objects.requireNonNull(arriving.getParent()))) {
                return;
            }
            List<Path> old = oldBeside(arriving, user);
            Set<String> inUse = new HashSet<>(listed);
            inUse.addAll(old.isEmpty() ? List.of() : running());
            for (Path file : old) {
                // A copy may have renewed it while the processes were read.
                if (Collections.disjoint(StagedName.versionsIn(nameOf(file)), inUse) && isOld(file, user)) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException | DirectoryIteratorException e) {
            System.getLogger(OldVersions.class.getName())
                    .log(Level.DEBUG, "an old version is left for the next copy", e);
        }
    }

    private static List<Path> oldBeside(Path staged, UserPrincipal user) throws IOException {
        String program = StagedName.withoutVersion(nameOf(staged));
        List<Path> versions = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(staged.getParent())) {
            for (Path file : files) {
                if (!file.equals(staged)
                        && !StagedName.versionsIn(nameOf(file)).isEmpty()
                        && StagedName.withoutVersion(nameOf(file)).equals(program)
                        && isOld(file, user)) {
                    versions.add(file);
                }
            }
        }
        return versions;
    }

    private static List<String> running() {
        return ProcessHandle.allProcesses()
                .flatMap(process ->
                        StagedName.versionsIn(process.info().commandLine().orElse("")).stream())
                .toList();
    }

    private static String nameOf(Path file) {
        return file.getFileName().toString();
    }

    private static boolean isOld(Path file, UserPrincipal user) throws IOException {
        PosixFileAttributes found = Files.readAttributes(file, PosixFileAttributes.class, NOFOLLOW_LINKS);
        return found.isRegularFile()
                && found.owner().equals(user)
                && found.lastModifiedTime().toInstant().isBefore(Instant.now().minus(KEPT_FOR));
    }
}
