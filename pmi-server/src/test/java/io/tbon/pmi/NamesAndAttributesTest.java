package io.tbon.pmi;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.pmi.SimulatedTree.Client;
import io.tbon.pmi.SimulatedTree.Job;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamesAndAttributesTest {
    private static final String PUBLISH = "cmd=publish_name service=my service port=here\n";
    private static final String LOOK_UP = "cmd=lookup_name service=my service\n";

    private final SimulatedTree tree = new SimulatedTree(3, 3);
    private final Job serverJob = tree.open(RankMap.block(BrokerSet.of(1), 1));
    private final Client server = tree.new Client(serverJob.rank(0));
    private final Client other =
            tree.new Client(tree.open(RankMap.block(BrokerSet.of(2), 1)).rank(0));

    @Test
    void nameIsFoundByAnotherJobUntilItsOwnEnds() {
        assertThat(server.say(PUBLISH)).isEqualTo("cmd=publish_result rc=0\n");
        assertThat(other.say(LOOK_UP)).isEqualTo("cmd=lookup_result rc=0 port=here\n");
        serverJob.close();
        tree.settle();
        assertThat(other.say(LOOK_UP)).contains("rc=-1");
    }

    @Test
    void anotherJobCanNeitherReplaceNorRemoveAName() {
        server.say(PUBLISH);
        assertThat(other.say(PUBLISH)).contains("rc=-1");
        assertThat(other.say("cmd=unpublish_name service=my service\n")).contains("rc=-1");
        assertThat(other.say(LOOK_UP)).contains("port=here");
    }

    @Test
    void namesOfALostBrokerAreRemoved() {
        server.say(PUBLISH);
        tree.simulation.crash(1);
        tree.simulation.runUntil(
                () -> !tree.simulation.overlays().get(0).membership().lost().isEmpty(), SimulatedTree.PATIENCE);
        assertThat(other.say(PUBLISH)).contains("rc=0");
    }

    @Test
    void floodOfNamesIsRefusedAndAnotherJobStillPublishes() {
        for (int batch = 0; batch < 4; batch++) {
            assertThat(server.say(IntStream.range(1024 * batch, 1024 * (batch + 1))
                            .mapToObj(i -> "cmd=publish_name service=" + i + " port=p\n")
                            .collect(Collectors.joining())))
                    .isEqualTo("cmd=publish_result rc=0\n".repeat(1024));
        }
        assertThat(server.say(PUBLISH)).contains("rc=-1");
        assertThat(other.say(PUBLISH)).contains("rc=0");
    }

    @Test
    void nodeAttributeIsAwaitedOnItsBrokerAndUnseenOnOthers() {
        Job job = tree.open(RankMap.block(BrokerSet.of(1, 2), 3));
        Client waiter = pmi2(job.rank(0));
        assertThat(waiter.say(frame("cmd=info-getnodeattr;key=k;wait=TRUE;"))).isEmpty();
        pmi2(job.rank(1)).say(frame("cmd=info-putnodeattr;key=k;value=v;"));
        assertThat(waiter.say("")).endsWith("rc=0;found=TRUE;value=v;");
        assertThat(pmi2(job.rank(2)).say(frame("cmd=info-getnodeattr;key=k;wait=FALSE;")))
                .endsWith("rc=0;found=FALSE;");
    }

    private Client pmi2(Rank rank) {
        Client client = tree.new Client(rank);
        client.say("cmd=init pmi_version=2 pmi_subversion=0\n");
        return client;
    }

    private static String frame(String body) {
        return String.format("%-6d", body.length()) + body;
    }
}
