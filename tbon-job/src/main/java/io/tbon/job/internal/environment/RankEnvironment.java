package io.tbon.job.internal.environment;

import io.tbon.Payload;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.posix.Executables;
import io.tbon.job.internal.shared.RawText;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The variables that all ranks of one program share: the caller's, those that the job sets, and TBON's defaults. The
 * strings are {@linkplain RawText raw}.
 */
public final class RankEnvironment {
    /**
     * Lists the defaults, so that a job which a rank launches does not take them for its user's choice. An item is
     * {@code NAME=VALUE}, which no longer counts once the rank has changed the value, or a bare name.
     */
    private static final String DEFAULTS = "TBON_DEFAULTS";

    public static final String DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

    public final Map<String, String> variables = new LinkedHashMap<>();

    /** The names that the job itself sets, as with {@code --env}. */
    final Set<String> explicit = new HashSet<>();

    private final JobSpec spec;

    /** Takes this host's name in the instance, and whether the job's caller is on it. */
    public RankEnvironment(JobSpec spec, int app, String host, boolean isCallersHost) {
        this.spec = spec;
        for (Payload entry : HostEnvironment.of(spec, app, host, isCallersHost, System.getenv())) {
            String text = RawText.of(entry);
            int equals = text.indexOf('=');
            if (equals > 0 && Inheritance.passes(text.substring(0, equals))) {
                variables.put(text.substring(0, equals), text.substring(equals + 1));
            }
        }
        dropOuterDefaults();
        set(spec.variables());
        set(spec.programs().get(app).variables());
    }

    /** Adds the variables that the user's own override, and corrects an inherited {@code PWD}. */
    public void addDefaults(Map<String, String> ofPmi, String directory) {
        for (Map.Entry<String, String> variable : ofPmi.entrySet()) {
            offer(variable.getKey(), RawText.encode(variable.getValue()));
        }
        if (spec.keepGoing()) {
            // Otherwise Open MPI 5 aborts a rank whose connection to a dead one breaks.
            offer("OMPI_MCA_mpi_ft_enable", "1");
        }
        String entered = explicit.contains("PWD") ? null : variables.get("PWD");
        if (entered != null && !Executables.samePlace(entered, directory)) {
            variables.put("PWD", directory);
        }
    }

    /** Sets what depends on the MPI that a command links, given its program's path. */
    public void adaptTo(ProgramCache files, String program, List<String> words, String directory) {
        MpiSearch found = new MpiSearch(files, program, words, variables, directory);
        LineBuffering.apply(found, this);
        if (spec.pmi() != JobSpec.Pmi.NONE) {
            LineBuffering.hookPython(this);
        }
        TcpInterfaces.yieldToUser(found, this);
    }

    /** Sets a variable unless the user has. The value holds no space. */
    void offer(String name, String value) {
        if (variables.putIfAbsent(name, value) == null) {
            keepFromNestedJobs(name + "=" + value);
        }
    }

    boolean isDefault(String name) {
        return (" " + variables.get(DEFAULTS)).contains(" " + name + "=");
    }

    /** Takes back what was offered. */
    void withdraw(String name) {
        String item = " " + name + "=" + variables.remove(name);
        variables.put(
                DEFAULTS, (" " + variables.get(DEFAULTS)).replace(item, "").strip());
    }

    /** Adds an item to a list with colons. */
    void append(String name, String item) {
        String list = variables.get(name);
        if (list == null) {
            offer(name, item);
        } else if (!list.contains(item)) {
            variables.put(name, list.isEmpty() ? item : list + ":" + item);
        }
    }

    /** Puts an item first in a list with colons. */
    void prepend(String name, String item) {
        String list = variables.get(name);
        if (list == null && item.indexOf(' ') < 0) {
            offer(name, item);
        } else if (list == null || !list.contains(item)) {
            variables.put(name, list == null || list.isEmpty() ? item : item + ":" + list);
        }
    }

    void keepFromNestedJobs(String item) {
        String listed = variables.get(DEFAULTS);
        variables.put(DEFAULTS, listed == null ? item : listed + " " + item);
    }

    private void dropOuterDefaults() {
        String listed = variables.remove(DEFAULTS);
        for (String item : listed == null ? new String[0] : listed.split(" ", -1)) {
            int equals = item.indexOf('=');
            if (equals < 0) {
                variables.remove(item);
            } else {
                variables.remove(item.substring(0, equals), item.substring(equals + 1));
            }
        }
    }

    private void set(List<Payload> entries) {
        for (Payload entry : entries) {
            String text = RawText.of(entry);
            String name = text.substring(0, text.indexOf('='));
            variables.put(name, text.substring(name.length() + 1));
            explicit.add(name);
        }
    }
}
