package io.tbon.job.internal.environment;

import io.tbon.job.internal.posix.Executables;
import io.tbon.job.internal.shared.RawText;
import java.io.File;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Has a rank write each line at once, where an abort or a timeout would lose what it had buffered. MPICH sees to that itself, and
 * Open MPI relies on mpirun's pseudo-terminal. A terminal is slow and changes what programs print, so here each runtime is told in a
 * way that only an MPI program heeds, however it is started. Other programs keep their buffers.
 *
 * <p>Open MPI is told to turn C's buffer off in {@code MPI_Init}. A program that is known to link it gets coreutils' stdbuf library
 * instead, which holds from the start and writes whole lines. Python gets a {@code sitecustomize} that waits for mpi4py.
 */
final class LineBuffering {
    private static final List<String> LIBSTDBUF = List.of(
            "/usr/libexec/coreutils/libstdbuf.so",
            "/usr/lib/x86_64-linux-gnu/coreutils/libstdbuf.so",
            "/usr/lib/aarch64-linux-gnu/coreutils/libstdbuf.so",
            "/usr/lib64/coreutils/libstdbuf.so",
            "/usr/lib/coreutils/libstdbuf.so",
            "/usr/libexec/rust-coreutils/libstdbuf.so");

    private static final List<String> UNBUFFERING =
            List.of("OMPI_MCA_ess_base_stream_buffering", "OMPI_MCA_ompi_stream_buffering");
    private static final @Nullable String PYTHON_HOOK = findPythonHook();

    private LineBuffering() {}

    static void apply(MpiSearch found, RankEnvironment environment) {
        if (environment.variables.containsKey("_STDBUF_O")) {
            leaveToStdbuf(environment);
        } else if (found.openMpi) {
            preloadStdbuf(found, environment);
        }
    }

    static void hookPython(RankEnvironment environment) {
        if (PYTHON_HOOK != null && !environment.variables.containsKey("PYTHONUNBUFFERED")) {
            environment.prepend("PYTHONPATH", PYTHON_HOOK);
        }
    }

    private static void preloadStdbuf(MpiSearch found, RankEnvironment environment) {
        for (String library : LIBSTDBUF) {
            if (Executables.permits(library, Executables.F_OK)) {
                environment.offer("_STDBUF_O", "L");
                environment.append("LD_PRELOAD", library);
                leaveToStdbuf(environment);
                if (found.addressSanitizer) {
                    // It refuses to start behind any other library.
                    environment.append("ASAN_OPTIONS", "verify_asan_link_order=0");
                }
                return;
            }
        }
    }

    private static void leaveToStdbuf(RankEnvironment environment) {
        for (String name : UNBUFFERING) {
            if (environment.isDefault(name)) {
                environment.withdraw(name);
            }
        }
    }

    /** Python imports from a jar as from a directory. On the boot class path only a property tells which jar this is. */
    private static @Nullable String findPythonHook() {
        String classes = System.getProperty("tbon.job.jar");
        CodeSource source =
                classes == null ? LineBuffering.class.getProtectionDomain().getCodeSource() : null;
        try {
            if (source != null && source.getLocation() != null) {
                classes = new File(source.getLocation().toURI()).getPath();
            }
        } catch (URISyntaxException | IllegalArgumentException insideAnotherJar) {
            return null;
        }
        return classes == null ? null : RawText.encode(classes + "/META-INF/tbon-python");
    }
}
