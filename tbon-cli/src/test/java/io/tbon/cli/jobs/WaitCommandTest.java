package io.tbon.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.OwnProcess;
import io.tbon.job.JobSpec;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitCommandTest {
    @Test
    void aListedJobThatHasLeftTheHistoryIsPassedOverAndANamedOneIsNot() {
        try (Instance instance = Instance.builder().size(1).start()) {
            InstanceClient client = instance.client();
            long failing = client.detach(
                    JobSpec.builder().mock(Duration.ofMillis(100), 3).build());
            List<Long> ids = List.of(999L, failing);

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> WaitCommand.await(new OwnProcess(), client, ids, false))
                    .withMessageContaining("there is no job 999");
            assertThat(WaitCommand.await(new OwnProcess(), client, ids, true)).isEqualTo(3);
        }
    }
}
