package io.tbon.job.internal.ranks;

import io.tbon.job.internal.posix.Executables;
import io.tbon.job.internal.posix.SharedLibraries;
import java.io.File;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.StringTokenizer;

/**
 * Finds out whether a command will run an Open MPI program or mpi4py, before it starts. Such a program often stands
 * behind a wrapper, so every word of the command counts, and every word of the scripts that those name.
 */
final class MpiSearch {
    /** Every host of a job searches, often on a shared file system. */
    private static final int MAX_LOOKUPS = 1000;

    private static final int MAX_PATH_BYTES = 4096;
    private static final String SEPARATORS = " \t\r\n;&|()<>`=!";
    private static final List<String> OPEN_MPI =
            List.of("libmpi.so.20", "libmpi.so.40", "libmpi.so.80", "libmpi_mpifh.", "libmpi_usempi", "liboshmem.");
    private static final List<String> NEVER_MPI = List.of("libc.", "libm.", "libdl.", "libpthread.", "ld-linux");

    private final ProgramCache files;
    private final Map<String, String> variables;
    private final String directory;
    private final Queue<String> texts = new ArrayDeque<>();
    private final Set<String> seen = new HashSet<>();
    private int lookups;

    boolean openMpi;
    boolean mpi4py;
    boolean addressSanitizer;

    /** Directories that may be those of the MPI's programs or libraries, with colons between them. */
    String installation = "";

    /** The strings hold bytes, as {@link RankCommand#raw} makes them. */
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
        seen.add(arguments.get(0));
        texts.add(String.join(" ", arguments));
        for (String argument : arguments) {
            considerPathWithSpaces(argument);
        }
        while (!texts.isEmpty() && goesOn()) {
            search(texts.remove());
        }
    }

    private boolean goesOn() {
        return !openMpi && lookups < MAX_LOOKUPS;
    }

    private void search(String text) {
        String previous = "";
        for (StringTokenizer words = new StringTokenizer(text, SEPARATORS); words.hasMoreTokens() && goesOn(); ) {
            String word = expand(words.nextToken());
            if (!word.isEmpty() && word.charAt(0) != '-') {
                consider(word, previous.endsWith("sh") || previous.equals(".") || previous.equals("source"));
                previous = word;
            }
        }
        for (StringTokenizer quoted = new StringTokenizer(text, "\"'"); quoted.hasMoreTokens() && goesOn(); ) {
            considerPathWithSpaces(expand(quoted.nextToken()));
        }
    }

    private void considerPathWithSpaces(String text) {
        if (text.indexOf(' ') > 0 && text.indexOf('/') >= 0 && text.length() < MAX_PATH_BYTES && goesOn()) {
            consider(text, true);
        }
    }

    /** A file counts if it may be run, or if a shell is given it to read. */
    private void consider(String word, boolean readByShell) {
        if (seen.add(word)) {
            String path = locate(word, variables.getOrDefault("PATH", RankCommand.DEFAULT_PATH), Executables.X_OK);
            if (!path.isEmpty()) {
                inspect(path);
            }
            if (readByShell && !path.equals(resolve(word))) {
                inspect(resolve(word));
            }
        }
    }

    /** Drops quotes, and replaces a leading variable or tilde, as in {@code "$HOME"/bin/app}. */
    private String expand(String token) {
        String word = token.replace("\"", "").replace("'", "");
        if (word.startsWith("~/")) {
            word = "$HOME" + word.substring(1);
        }
        if (!word.startsWith("$")) {
            return word;
        }
        int end = word.indexOf('/') < 0 ? word.length() : word.indexOf('/');
        String name = word.substring(1, end).replace("{", "").replace("}", "");
        return variables.getOrDefault(name, ".") + word.substring(end);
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
        String parent = path.substring(0, path.lastIndexOf('/'));
        if (path.startsWith("/python", parent.length())) {
            mpi4py = mpi4py || hasMpi4py(parent);
            installation += ":" + parent;
        }
        lookups++;
        ProgramCache.Contents contents = files.contentsOf(path);
        if (contents.libraries().needed().isEmpty()) {
            texts.add(contents.commands());
        } else {
            follow(contents.libraries(), parent);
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
                String path = locate(name, searchPath, Executables.F_OK);
                if (!path.isEmpty()) {
                    inspect(path);
                }
            }
        }
    }

    /** What a Python program imports cannot be told from its text, so it is enough that its interpreter could. */
    private boolean hasMpi4py(String binDirectory) {
        List<String> places =
                new ArrayList<>(List.of(variables.getOrDefault("PYTHONPATH", "").split(":", -1)));
        List<String> prefixes = new ArrayList<>(List.of(binDirectory + "/..", binDirectory + "/../local"));
        prefixes.add(variables.getOrDefault("HOME", "") + "/.local");
        // A virtual environment may see the packages of the interpreter that it links to.
        String base = Executables.resolveLinks(binDirectory + "/python3");
        prefixes.add(base.substring(0, base.lastIndexOf('/') + 1) + "..");
        for (String prefix : prefixes) {
            addPackageDirectories(prefix + "/lib", places);
            addPackageDirectories(prefix + "/lib64", places);
        }
        for (String place : places) {
            if (Executables.permits(resolve(place) + "/mpi4py", Executables.F_OK)) {
                return true;
            }
        }
        return false;
    }

    private static void addPackageDirectories(String lib, List<String> places) {
        String[] names = new File(RankCommand.text(lib)).list();
        for (String name : names == null ? new String[0] : names) {
            if (name.startsWith("python3")) {
                places.add(lib + "/" + name + "/site-packages");
                places.add(lib + "/" + name + "/dist-packages");
                // RHEL keeps a package for each MPI.
                places.add(lib + "/" + name + "/site-packages/openmpi");
            }
        }
    }

    private String resolve(String path) {
        return path.startsWith("/") ? path : directory + "/" + path;
    }
}
