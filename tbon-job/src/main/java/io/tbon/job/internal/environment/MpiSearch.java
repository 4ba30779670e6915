package io.tbon.job.internal.environment;

import io.tbon.job.internal.posix.Executables;
import io.tbon.job.internal.posix.SharedLibraries;
import io.tbon.job.internal.shared.RawText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringTokenizer;

/**
 * Finds out whether a word of a command is a program that links Open MPI, before it starts. It reads only what programs ask of the
 * dynamic linker, and never what a script says.
 */
final class MpiSearch {
    /** Every host of a job searches, often on a shared file system. */
    private static final int MAX_LOOKUPS = 1000;

    private static final int MAX_PATH_BYTES = 4096;
    private static final List<String> OPEN_MPI =
            List.of("libmpi.so.20", "libmpi.so.40", "libmpi.so.80", "libmpi_mpifh.", "libmpi_usempi", "liboshmem.");
    private static final List<String> NEVER_MPI = List.of("libc.", "libm.", "libdl.", "libpthread.", "ld-linux");

    private final ProgramCache files;
    private final Map<String, String> variables;
    private final String directory;

    private final Set<String> seen = new HashSet<>();
    private int lookups;

    boolean openMpi;

    boolean addressSanitizer;

    /** Directories that may be those of the MPI's programs or libraries, with colons between them. */
    String installation = "";

    /** The strings are {@linkplain RawText raw}. */
    MpiSearch(
            ProgramCache files,
            String program,
            List<String> arguments,
            Map<String, String> variables,
            String directory) {
        this.files = files;
        this.variables = variables;
        this.directory = directory;
        inspect(program);
        String searchPath = variables.getOrDefault("PATH", RankEnvironment.DEFAULT_PATH);
        for (String word : arguments.subList(1, arguments.size())) {
            if (!word.isEmpty() && word.charAt(0) != '-' && word.length() < MAX_PATH_BYTES && seen.add(word)) {
                inspect(locate(word, searchPath, Executables.X_OK));
            }
        }
    }

    private boolean goesOn() {
        return !openMpi && lookups < MAX_LOOKUPS;
    }

    /** Returns the file's path, or nothing. */
    private String locate(String name, String searchPath, int access) {
        StringTokenizer places = new StringTokenizer(name.indexOf('/') < 0 ? searchPath : ".", ":");
        while (places.hasMoreTokens() && goesOn()) {
            lookups++;
            String path = resolve(name.startsWith("/") ? name : places.nextToken() + "/" + name);
            if (Executables.permits(path, access)) {
                return path;
            }
            if (name.startsWith("/")) {
                break;
            }
        }
        return "";
    }

    private void inspect(String path) {
        if (!path.isEmpty()) {
            String parent = path.substring(0, path.lastIndexOf('/'));
            if (path.startsWith("/python", parent.length())) {
                installation += ":" + parent;
            }
            lookups++;
            follow(files.contentsOf(path).libraries(), parent);
        }
    }

    /** A program may link MPI only through a library of its own, such as a solver's. */
    private void follow(SharedLibraries libraries, String origin) {
        for (String name : libraries.needed()) {
            openMpi |= Inheritance.startsWithAny(name, OPEN_MPI);
            addressSanitizer |= name.startsWith("libasan.");
        }
        String searchPath = libraries.searchPath().replace("${ORIGIN}", origin).replace("$ORIGIN", origin) + ":"
                + variables.getOrDefault("LD_LIBRARY_PATH", "");
        if (openMpi) {
            installation += ":" + searchPath;
        }
        for (String name : libraries.needed()) {
            if (!Inheritance.startsWithAny(name, NEVER_MPI) && seen.add(name)) {
                inspect(locate(name, searchPath, Executables.F_OK));
            }
        }
    }

    private String resolve(String path) {
        return path.startsWith("/") ? path : directory + "/" + path;
    }
}
