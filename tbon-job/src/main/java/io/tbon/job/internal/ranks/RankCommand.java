package io.tbon.job.internal.ranks;

import io.tbon.Payload;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Program;
import io.tbon.job.ResourceLimits;
import io.tbon.job.internal.environment.ProgramCache;
import io.tbon.job.internal.environment.RankEnvironment;
import io.tbon.job.internal.environment.ScriptVariables;
import io.tbon.job.internal.posix.ChildLimits;
import io.tbon.job.internal.posix.Executables;
import io.tbon.job.internal.posix.LowDescriptors;
import io.tbon.job.internal.posix.Spawn;
import io.tbon.job.internal.posix.SystemException;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One of a job's programs, found on this host and ready for any spawner thread to start as often as needed. */
final class RankCommand {
    /** What all its ranks get, unless a rank has a value of its own. */
    final Map<String, String> variables;

    private final String name;
    private final String shebang;
    private final LowDescriptors lowDescriptors;
    private final Spawn spawn;
    private final ScriptVariables scripts;
    private volatile @Nullable Shared lastShared;

    /** The entries that are left for ranks which have their own values of these names. */
    private record Shared(Set<String> without, String entries) {}

    /** The defaults are variables that the user's own override. */
    RankCommand(RankHost host, Assignment assignment, int app, Map<String, String> defaults) throws StartFailure {
        JobSpec spec = assignment.spec();
        Program program = spec.programs().get(app);
        List<String> words = new ArrayList<>();
        for (Payload argument : program.arguments()) {
            words.add(RawText.of(argument));
        }
        name = words.get(0);
        lowDescriptors = host.lowDescriptors;
        String directory = RawText.of(spec.resolve(program.directory()));
        try {
            Executables.checkDirectory(directory);
        } catch (SystemException e) {
            throw StartFailure.ofPath(JobResult.BAD_PATH, "enter the directory", directory, e);
        }
        RankEnvironment shared = new RankEnvironment(spec, app, assignment.host(), assignment.onCallersHost());
        shared.addDefaults(defaults, directory);
        String searchPath = shared.variables.getOrDefault("PATH", RankEnvironment.DEFAULT_PATH);
        String path = assignment.attributes().spawned()
                ? find(SpawnSearch.inOwnPath(name, shared.variables, directory), searchPath + ":.", directory)
                : find(name, searchPath, directory);
        scripts = new ScriptVariables(spec, assignment.spaces().get(0), shared);
        variables = shared.variables;
        shared.adaptTo(host.programs, path, words, directory);
        ProgramCache.Contents contents = host.programs.contentsOf(path);
        shebang = contents.shebang();
        if (contents.isBareScript()) {
            words.set(0, path);
            words.add(0, "sh");
            path = "/bin/sh";
        }
        ResourceLimits limits = spec.limits().orElse(null);
        long[] softLimits = ChildLimits.changes(limits == null ? List.of() : limits.soft());
        List<String> wrapper = new ArrayList<>(limits == null ? List.of() : ChildLimits.umaskWrapper(limits.umask()));
        if (!host.features.ownSpawn()) {
            wrapper.addAll(ChildLimits.wrapper(softLimits));
        }
        if (!wrapper.isEmpty()
                && !(shared.variables.containsKey("PATH") && words.get(0).equals(name))) {
            // The wrapper would not find it by that name.
            words.set(0, path);
        }
        words.addAll(0, wrapper);
        spawn = new Spawn(host.features, wrapper.isEmpty() ? path : wrapper.get(0), words, directory, softLimits);
    }

    /** Starts one rank with the variables that are its own, and returns its pid. */
    int start(int rank, Map<String, String> required, int stdin, int stdout, int stderr, int pmi) throws StartFailure {
        Map<String, String> own = scripts.of(rank);
        own.putAll(required);
        StringBuilder entries = new StringBuilder(sharedEntries(own.keySet()));
        for (Map.Entry<String, String> variable : own.entrySet()) {
            append(entries, variable.getKey(), RawText.encode(variable.getValue()));
        }
        try {
            return lowDescriptors.start(spawn, entries.toString(), stdin, stdout, stderr, pmi);
        } catch (SystemException e) {
            throw e.errno() == SystemException.ENOENT
                    ? StartFailure.ofPath(JobResult.CANNOT_RUN, "run", name, missingInterpreter())
                    : StartFailure.ofPath(JobResult.CANNOT_RUN, "run", name, e);
        }
    }

    private String missingInterpreter() {
        String interpreter =
                shebang.isEmpty() ? "" : " '" + RawText.decode(shebang.strip().split("\\s", 2)[0]) + "'";
        return "its interpreter" + interpreter + " was not found"
                + (shebang.endsWith("\r") ? "; the script has Windows line ends, which dos2unix removes" : "");
    }

    /** A job's ranks seldom differ in the names that are their own. */
    private String sharedEntries(Set<String> without) {
        Shared shared = lastShared;
        if (shared == null || !shared.without.equals(without)) {
            StringBuilder entries = new StringBuilder();
            for (Map.Entry<String, String> variable : variables.entrySet()) {
                if (!without.contains(variable.getKey())) {
                    append(entries, variable.getKey(), variable.getValue());
                }
            }
            shared = new Shared(without, entries.toString());
            lastShared = shared;
        }
        return shared.entries;
    }

    private static void append(StringBuilder entries, String name, String value) {
        entries.append(name).append('=').append(value).append('\0');
    }

    private String find(String program, String searchPath, String directory) throws StartFailure {
        try {
            return Executables.find(program, searchPath, directory);
        } catch (SystemException e) {
            boolean isHere = name.indexOf('/') < 0 && Executables.permits(directory + "/" + name, Executables.F_OK);
            throw e.errno() == SystemException.ENOENT
                    ? StartFailure.ofPath(
                            JobResult.NOT_FOUND,
                            "run",
                            name,
                            isHere ? "not found on the PATH; put ./ before it" : "not found")
                    : StartFailure.ofPath(JobResult.CANNOT_RUN, "run", name, e);
        }
    }
}
