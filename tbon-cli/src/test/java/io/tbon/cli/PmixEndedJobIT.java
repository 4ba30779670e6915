package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Slow;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A PMIx call that waits for another job of a standing instance fails once that job has ended. */
@Slow
class PmixEndedJobIT {
    /** Takes the other job's name, and then the calls to make. Nobody puts the key that it gets. */
    private static final String CALLS = """
            #include <pmix.h>
            #include <stdio.h>
            #include <string.h>

            static pmix_proc_t jobs[2];

            static pmix_status_t call(const char *name) {
              pmix_proc_t second = jobs[1];
              pmix_value_t *value;
              second.rank = 1;
              if (!strcmp(name, "connect")) return PMIx_Connect(jobs, 2, NULL, 0);
              if (!strcmp(name, "disconnect")) return PMIx_Disconnect(jobs, 2, NULL, 0);
              if (!strcmp(name, "fence")) return PMIx_Fence(jobs, 2, NULL, 0);
              return PMIx_Get(&second, "missing", NULL, 0, &value);
            }

            int main(int argc, char **argv) {
              if (PMIx_Init(jobs, NULL, 0) != PMIX_SUCCESS) return 1;
              strcpy(jobs[1].nspace, argv[1]);
              jobs[0].rank = jobs[1].rank = PMIX_RANK_WILDCARD;
              for (int i = 2; i < argc; i++) printf("%s %s\\n", argv[i], call(argv[i]) == PMIX_SUCCESS ? "done" : "failed");
              return PMIx_Finalize(NULL, 0);
            }
            """;

    /** The second job's first rank is at the root, so its end is known before the get from its other rank has failed. */
    private static final String JOBS = """
            mkfifo first second
            $TBON run --brokers 0,2 -n 2 sh -c '
                [ $PMIX_RANK = 1 ] || { echo $PMIX_NAMESPACE >second; cat first >partner; }
                until [ -s partner ]; do sleep 0.05; done
                $0 $(cat partner) connect; sleep 1' $1 >/dev/null &
            other=$(cat second)
            $TBON run --brokers 1 sh -c 'echo $PMIX_NAMESPACE >first; exec $0 $1 connect get' $1 $other
            wait $!
            $TBON run --brokers 3 $1 $other connect fence disconnect get
            """;

    @Test
    void aGetUnderWayAndEveryLaterCallFail(@TempDir Path directory) {
        Path program = PmixPrograms.compile(CALLS, directory);
        Command instance = Command.tbon(
                        "start", "--size", 4, "--processes", 4, "--", "bash", "-ec", JOBS, "bash", program)
                .env("TBON", Checkout.tbon())
                .in(directory);

        assertThat(instance.run().succeeded().lines())
                .containsExactly(
                        "connect done",
                        "get failed",
                        "connect failed",
                        "fence failed",
                        "disconnect failed",
                        "get failed");
    }
}
