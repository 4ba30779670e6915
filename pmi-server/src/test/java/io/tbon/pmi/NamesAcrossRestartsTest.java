package io.tbon.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.pmi.SimulatedTree.Client;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Published names among daemons, whose processes come and go while the instance stays. */
class NamesAcrossRestartsTest {
    private final OverlayBuilder daemons =
            Overlay.builder().size(3).processes(3).elastic().awaitRoot(Duration.ofHours(1));
    private final SimulatedTree tree = new SimulatedTree(daemons, 0);

    @Test
    void aNameIsFreeAgainEachTimeItsHostRestarts() {
        for (int life = 0; life < 3; life++) {
            assertThat(rankOn(1).say("cmd=publish_name service=s port=p\n")).contains("rc=0");
            restart(1);
        }

        assertThat(rankOn(2).say("cmd=lookup_name service=s\n")).contains("rc=-1");
    }

    @Test
    void aNewRootLearnsTheNamesOfTheJobsThatStillRun() {
        rankOn(1).say("cmd=publish_name service=kept port=p\n");
        rankOn(1).say("cmd=publish_name service=gone port=p\ncmd=unpublish_name service=gone\n");

        restart(0);

        assertThat(rankOn(2).say("cmd=lookup_name service=kept\n")).isEqualTo("cmd=lookup_result rc=0 port=p\n");
        assertThat(rankOn(2).say("cmd=lookup_name service=gone\n")).contains("rc=-1");
    }

    private Client rankOn(int broker) {
        return tree.new Client(tree.open(RankMap.block(BrokerSet.of(broker), 1)).rank(0));
    }

    private void restart(int process) {
        tree.await(tree.simulation.open(daemons, process).ready());
        tree.simulation.runFor(Duration.ofSeconds(1));
    }
}
