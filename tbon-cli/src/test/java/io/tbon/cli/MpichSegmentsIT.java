package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Command;
import io.tbon.testkit.Running;
import io.tbon.testkit.Slow;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MPICH 5 removes its shared memory only in MPI_Finalize. */
@Slow
class MpichSegmentsIT {
    /** Each rank prints its segment's name once it has mapped that. */
    private static final String RANK = """
            "$0" spin >/dev/null &
            until grep -m 1 -o '/dev/shm/mpich_shm_.*' /proc/$!/maps; do sleep 0.05; done
            wait
            """;

    @Test
    void aJobThatIsKilledLeavesNone(@TempDir Path directory) {
        Path program = CondaMpis.compile("mpich5", "mpi-stuck.c", directory);
        try (Running job =
                Command.tbon("run", "-n", 2, "sh", "-c", RANK, program).start()) {
            Path segment = Path.of(job.awaitStdout(text -> text.lines().count() == 2)
                    .lines()
                    .findFirst()
                    .orElseThrow());
            assertThat(segment).exists();

            job.signal("TERM");

            job.await().exited(143);
            assertThat(segment).doesNotExist();
        }
    }
}
