package io.tbon.cli;

import io.tbon.Transport;
import io.tbon.bootstrap.Instance;
import io.tbon.cli.caller.OwnProcess;
import io.tbon.cli.caller.OwnWords;
import io.tbon.cli.nativeclient.IdleRehearsal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The training run: the commands whose start matters, with real ranks and a second process, in one JVM that records
 * what they load.
 */
final class Rehearsal {
    /** Writes more than fits one message. */
    private static final String RANK = IdleRehearsal.PMI_START + """
            pmi barrier_in
            pmi get "$space" key=k0
            [[ $reply == *rehearsed ]] && pmi finalize && printf '%200000s\\n' && echo done >&2
            """;

    private Rehearsal() {}

    /** Takes the directory for the other process's class list. */
    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        Main.prepare();
        OwnWords.arguments(arguments.length);
        Path directory = Path.of(arguments[0]);
        // This starts JNA for libpmix, which it does not need.
        System.setProperty("tbon.pmix.isolate", "false");
        tbon("run --pmi pmix true");
        tbon("run --size 4 --fanout 2 -n 4 --pmi fd --timeout 2m --timing --timing-json /dev/null bash -pc", RANK);
        tbon("mpiexec -np 2 -l bash -pc", RANK);
        tbon("srun -O -n2 -l --mpi=pmi2 -t 2 bash -pc", RANK);
        tbon("run --size 16 -n 64 --mock");
        tbon("start --size 64 -- true");
        // The other process then gets its orders as one under a scheduler does.
        System.setProperty("tbon.handover.encrypt", "true");
        try (Instance instance = Instance.builder()
                .size(4)
                .processes(2)
                .setup(StandingSetup.class)
                .transport(Transport.UDP)
                .warmUpForJobs(true)
                .jvmOptions(List.of("-XX:DumpLoadedClassList=" + directory.resolve("other" + Training.CLASS_LIST)))
                .start()) {
            String uri = "--uri=" + instance.uri();
            tbon("run", uri, "bash", "-pc", RANK);
            tbon("run --mock --value-bytes 100000", uri);
            tbon("status", uri);
            tbon("status --json", uri);
            tbon("ping 3", uri);
            new IdleRehearsal(instance).runJob();
        }
        loadAll(Training.listedClasses(directory));
        System.exit(0);
    }

    private static void tbon(String spaced, String... more) {
        List<String> words = new ArrayList<>(List.of(spaced.split(" ")));
        words.addAll(List.of(more));
        int exitCode = Main.execute(new OwnProcess(), words.toArray(String[]::new));
        if (exitCode != 0) {
            System.exit(exitCode);
        }
    }

    /** An AOT cache comes from one JVM, so this one must also load what only the other process did. */
    private static void loadAll(Iterable<String> entries) throws ClassNotFoundException {
        for (String entry : entries) {
            if (entry.startsWith("io/")) {
                Class.forName(entry.replace('/', '.'), false, Rehearsal.class.getClassLoader());
            }
        }
    }
}
