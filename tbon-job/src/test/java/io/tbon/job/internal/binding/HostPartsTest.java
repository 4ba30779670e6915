package io.tbon.job.internal.binding;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.job.Resource;
import io.tbon.testkit.Needs;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class HostPartsTest {
    @Test
    void aHostThatHasCountedItsCoresCanStillCountItsNumaNodes() throws IOException {
        Needs.that(Hwloc.PRESENT, "libhwloc");
        HostParts host = new HostParts();
        host.count(false);

        assertThat(host.count(true)).containsKey(Resource.NUMA);
    }
}
