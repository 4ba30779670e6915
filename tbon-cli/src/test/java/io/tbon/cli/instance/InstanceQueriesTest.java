package io.tbon.cli.instance;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.job.Job;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSpec;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InstanceQueriesTest {
    @Test
    void anInstanceServesTheTopicsThatItsClientHasNoMethodFor() {
        JobSpec lasting = JobSpec.builder().mock(Duration.ofHours(1), 0).build();
        try (Instance instance = Instance.builder().size(2).start();
                Job job = instance.launch(lasting)) {
            InstanceClient client = InstanceClient.of(instance.uri());
            job.started().join();

            assertThat(InstanceQueries.led(client)).map(JobRecord::id).containsExactly(job.id());
            assertThat(InstanceQueries.slotsOn(client, Hosts.parse("localhost:3")))
                    .containsExactly(0, 1, 0);
        }
    }
}
