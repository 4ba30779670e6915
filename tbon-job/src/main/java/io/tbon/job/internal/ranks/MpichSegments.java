package io.tbon.job.internal.ranks;

import io.tbon.job.internal.environment.Inheritance;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The shared memory of MPICH 5, which only {@code MPI_Finalize} removes. No variable moves it out of
 * {@code /dev/shm}, but its names hold a hash of the key space's name.
 */
final class MpichSegments {
    private static final int FNV_BASIS = 0x811c9dc5;
    private static final int FNV_PRIME = 0x01000193;

    private MpichSegments() {}

    /** Removes those of a world. Call it only when none of its ranks, in any process of this host, may still open one. */
    static void remove(String pmiName) {
        List<String> prefixes = new ArrayList<>();
        // Versions after 5.0 add the number of times that MPI has been initialized.
        for (String hashed : List.of(pmiName, pmiName + "-1")) {
            prefixes.add("mpich_shm_" + hash(hashed) + "_");
            prefixes.add("mpich_vci_" + hash(hashed) + "_");
        }
        for (File file : Objects.requireNonNullElse(new File("/dev/shm").listFiles(), new File[0])) {
            if (Inheritance.startsWithAny(file.getName(), prefixes)) {
                file.delete();
            }
        }
    }

    /** FNV-1a, of a name in ASCII. */
    private static String hash(String name) {
        int hash = FNV_BASIS;
        for (int i = 0; i < name.length(); i++) {
            hash = (hash ^ name.charAt(i)) * FNV_PRIME;
        }
        return Integer.toHexString(hash);
    }
}
