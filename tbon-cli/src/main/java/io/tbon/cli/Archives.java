package io.tbon.cli;

import io.tbon.job.internal.shared.LocalFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/**
 * The start-up archives of one installation and JDK, and the link by which bin/tbon finds the latest. None is ever replaced: on NFS, a
 * process on another host that has it mapped would die of SIGBUS.
 */
final class Archives {
    private static final String SUFFIX = ".archive";
    private static final int KEPT = 3;

    private final Path link;

    Archives(Path link) {
        this.link = link;
    }

    /** Makes a finished archive the latest. It must be in a scratch directory beside the link. */
    void publish(Path fresh) throws IOException {
        Path name = Path.of(UUID.randomUUID() + SUFFIX);
        Path archive = Files.move(fresh, link.resolveSibling(name));
        Files.move(Files.createSymbolicLink(fresh, name), link, StandardCopyOption.ATOMIC_MOVE);
        // Tells bin/tbon that it need not train.
        Files.writeString(Path.of(link + ".tried"), "trained\n");
        if (LocalFiles.isSeenOnlyHere(archive)) {
            removeOldest();
        }
    }

    private void removeOldest() throws IOException {
        List<File> archives = new ArrayList<>();
        try (DirectoryStream<Path> found = Files.newDirectoryStream(link.getParent(), "*" + SUFFIX)) {
            found.forEach(archive -> archives.add(archive.toFile()));
        }
        archives.sort(Comparator.comparingLong(File::lastModified));
        for (File old : archives.subList(0, Math.max(0, archives.size() - KEPT))) {
            Files.deleteIfExists(old.toPath());
        }
    }
}
