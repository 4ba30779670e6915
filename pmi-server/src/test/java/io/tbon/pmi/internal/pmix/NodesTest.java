package io.tbon.pmi.internal.pmix;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Simulation;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A simulated process has a host of its own. */
class NodesTest {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    @Test
    void hostsThatHaveNotJoinedAreNotTakenForOneHostWithSeveralBrokers() {
        Simulation tree =
                Simulation.of(Overlay.builder().size(4).processes(4).elastic().quorum(2), 0);
        tree.powerOff(2);
        tree.powerOff(3);
        tree.await(tree.overlays().get(0).ready(), PATIENCE);

        assertThat(nodesOf(tree).anyHostHasSeveralBrokers()).isFalse();
        assertThat(nodesOf(tree).areOnOneHost()).isFalse();
    }

    @Test
    void theBrokersOfOneProcessShareItsHost() {
        Simulation tree = Simulation.of(Overlay.builder().size(2), 0);
        tree.await(tree.overlays().get(0).ready(), PATIENCE);
        Nodes nodes = nodesOf(tree);

        assertThat(nodes.anyHostHasSeveralBrokers()).isTrue();
        assertThat(nodes.areOnOneHost()).isTrue();
    }

    private static Nodes nodesOf(Simulation tree) {
        return new Nodes(tree.overlays().get(0), RankMap.block(BrokerSet.of(0), 1));
    }
}
