package io.tbon.cli.srun;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Command;
import io.tbon.testkit.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueuedStepsIT {
    @Test
    void aStepKeepsOffAnExcludedHostThatIsUndrainedWhileItWaits(@TempDir Path directory) {
        String script = """
                $TBON drain --hosts c
                $TBON submit -n 2 sh -c 'until [ -e go ]; do sleep 0.05; done' >/dev/null
                $TBON srun -n1 -x c printenv TBON_BROKER &
                until $TBON jobs --state queued | grep -q printenv; do sleep 0.05; done
                $TBON undrain --hosts c; $TBON run --hosts c true
                touch go; wait; $TBON wait --all
                """;

        Result result = Command.bash("$TBON start --boot local --hosts a:1,b:1,c:1 -- bash -c \"$1\"", script)
                .in(directory)
                .run();

        assertThat(result.succeeded().stdout()).matches("[01]\n");
    }
}
