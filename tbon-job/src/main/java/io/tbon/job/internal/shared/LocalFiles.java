package io.tbon.job.internal.shared;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Tells which files are safe to remove. On NFS, a process on another host that has one mapped would die of SIGBUS. */
public final class LocalFiles {
    /** These keep a removed file for as long as it is mapped. */
    private static final Set<String> FILE_SYSTEMS =
            Set.of("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay");

    private static final Path NFS_EXPORTS = Path.of("/var/lib/nfs/etab");

    private LocalFiles() {}

    /** It may block. */
    public static boolean isSeenOnlyHere(Path file) {
        try {
            return FILE_SYSTEMS.contains(Files.getFileStore(file).type())
                    && NFS_EXPORTS.toFile().length() == 0;
        } catch (IOException noMountFound) {
            return false;
        }
    }
}
