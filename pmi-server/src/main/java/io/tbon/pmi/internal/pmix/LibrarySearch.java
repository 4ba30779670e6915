package io.tbon.pmi.internal.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.pmi.internal.libpmix.ServerSetup.Library;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lists the libraries that a job's server is to try: the one that the user names, or else the one that the ranks have loaded and
 * the system's. It loads none.
 *
 * @param name the one that the user names, or else the system's
 * @param version its version as far as its file's name tells: 100 times the major plus the minor, or 0
 */
record LibrarySearch(String name, boolean named, int version) {
    private static final String SONAME = "libpmix.so.2";
    private static final List<String> SYSTEM_DIRECTORIES = List.of(
            "/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib");
    private static final int OLDEST = 302;
    private static final int RECENT = 402;

    static LibrarySearch byDefault() {
        String named = System.getenv("TBON_LIBPMIX");
        if (named != null && !named.isEmpty()) {
            return only(named);
        }
        for (String directory : SYSTEM_DIRECTORIES) {
            File library = new File(directory, SONAME);
            if (library.exists()) {
                return new LibrarySearch(SONAME, false, versionOf(library));
            }
        }
        return new LibrarySearch(SONAME, false, 0);
    }

    static LibrarySearch only(String named) {
        return new LibrarySearch(named, true, named.contains("/") ? versionOf(new File(named)) : 0);
    }

    /** The version that ranks are told to expect. Unless one is named, an old one serves only ranks that are as old. */
    int expectedVersion() {
        return named && version != 0 ? version : RECENT;
    }

    /** Ranks of version 3 are better served by a recent library, and later ones by their own. */
    List<Library> librariesFor(Handshake first) {
        List<Library> libraries = new ArrayList<>();
        if (!named && first.major() <= 3 && version >= RECENT) {
            libraries.add(new Library(name, RECENT));
        }
        String own = named ? null : loadedByRanks(first.namespace());
        if (own != null) {
            libraries.add(new Library(own, OLDEST));
        }
        libraries.add(new Library(name, OLDEST));
        return libraries;
    }

    /** The file is {@code libpmix.so.2.AGE.REVISION}, where libtool's age has risen with each release series. */
    private static int versionOf(File library) {
        try {
            String[] parts = library.getCanonicalFile().getName().split("\\.", -1);
            int age = parts.length == 5 ? Integer.parseInt(parts[3]) : 0;
            return age == 0 ? 0 : age < 3 ? OLDEST : age < 5 ? 400 : age < 6 ? 401 : age < 13 ? RECENT : 500;
        } catch (IOException | NumberFormatException e) {
            return 0;
        }
    }

    /** A rank that has connected has its library mapped, wherever a module or a conda environment keeps it. */
    private static @Nullable String loadedByRanks(String namespace) {
        String[] entries = Objects.requireNonNullElse(new File("/proc").list(), new String[0]);
        // The ranks are among the latest processes.
        for (int i = entries.length - 1; i >= 0; i--) {
            String pid = entries[i];
            if (Character.isDigit(pid.charAt(0))
                    && read(pid, "environ").contains("PMIX_NAMESPACE=" + namespace + '\0')) {
                String maps = read(pid, "maps");
                int name = maps.indexOf("/libpmix.so");
                if (name >= 0) {
                    int line = maps.lastIndexOf('\n', name) + 1;
                    return maps.substring(maps.indexOf('/', line), maps.indexOf('\n', name));
                }
            }
        }
        return null;
    }

    /** Returns nothing for a process that has gone or is another user's. */
    private static String read(String pid, String name) {
        try {
            Path file = Path.of("/proc", pid, name);
            boolean own = Files.getOwner(file).equals(Files.getOwner(Path.of("/proc/self/environ")));
            return own ? Files.readString(file, ISO_8859_1) : "";
        } catch (IOException e) {
            return "";
        }
    }
}
