package io.tbon.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.examples.manager.PolicyTrial;
import io.tbon.examples.manager.ResourceManager;
import io.tbon.testkit.Checkout;
import io.tbon.testkit.Command;
import io.tbon.testkit.Programs;
import io.tbon.testkit.Slow;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example in a JVM of its own, which also shows that it leaves no thread to hold that JVM open. */
@Slow
class ExamplesTest {
    @Test
    void helloTreeGetsItsAnswer() {
        assertThat(run(HelloTree.class)).containsExactly("hello world, from broker 17");
    }

    @Test
    void clusterLoadHearsFromEveryBroker() {
        List<String> lines = run(ClusterLoad.class);

        assertThat(lines)
                .startsWith(
                        1000 * Runtime.getRuntime().availableProcessors() + " cores, 0 brokers missing",
                        System.getProperty("os.name") + " on brokers 0-999");
        assertThat(lines.get(2)).matches("the highest load is [\\d.E-]+, on broker \\d+");
    }

    @Test
    void messagingDeliversEachKindOfMessage() {
        List<String> lines = run(Messaging.class);

        assertThat(lines)
                .startsWith("broker 14 is in the rack of broker 2", "too late", "3", "2", "1")
                .containsSequence("configured 3-6,12", "alarm.heat on 7: 81 C");
        assertThat(lines.get(7)).matches("[1-9]\\d+ messages crossed an edge");
    }

    @Test
    void brokersAgreeOnAnEpochWhileTheyStart() {
        assertThat(run(Collectives.class)).containsExactly("broker 3 is in epoch 115");
    }

    @Test
    void aSimulatedHostThatDiesEndsOnlyItsOwnJob() {
        assertThat(run(SimulatedJobs.class)).containsExactly("exit 0 after 10 minutes", "exit 125 after 3 minutes");
    }

    @Test
    void handlersRunOnTheThreadThatDrivesTheAgent() {
        assertThat(run(OwnThread.class)).containsExactly("the handler ran on the thread main");
    }

    @Test
    void ownDaemonsJoinAndTheTreeHealsWhenOneIsKilled() {
        assertThat(run(OwnDaemons.class))
                .containsExactly(
                        "broker 1 is lost", "2 brokers answered, without 1", "the parent of broker 2 is now 0");
    }

    @Test
    void javaRanksReadTheirNeighboursAddressesAndTReadyIsPrinted() {
        List<String> lines = run(AddressExchange.class);

        assertThat(lines.subList(0, 4))
                .containsExactlyInAnyOrder(
                        "rank 0 will connect to 10.0.0.1:7000",
                        "rank 1 will connect to 10.0.0.2:7000",
                        "rank 2 will connect to 10.0.0.3:7000",
                        "rank 3 will connect to 10.0.0.0:7000");
        assertThat(lines.get(4)).matches("T_READY \\d+\\.\\d+ ms").isNotEqualTo("T_READY 0.0 ms");
    }

    @Test
    void aFirstJobHasARankOnEachBroker() {
        assertThat(run(FirstJob.class)).containsExactlyInAnyOrder("[0] 0", "[1] 1", "[2] 2", "[3] 3", "exit code 0");
    }

    @Test
    void ranksThatTheProgramSpawnsFormOneMpiWorld() {
        assertThat(run(OwnRanks.class, Programs.mpichHello()))
                .contains("rank 0 finalized", "rank 1 finalized")
                .anyMatch(line -> line.startsWith("size=2 sum=1 nodes=2 "));
    }

    @Test
    void theResourceManagerRunsTwoMpichJobsAtOnceAndTheThirdWhenTheyHaveEnded(@TempDir Path arrivals) {
        // No rank starts its MPI program until all six brokers have a rank, so the first two jobs must overlap.
        String meet = "touch \"$0/$TBON_BROKER\"; until [ $(ls \"$0\" | wc -l) = 6 ]; do sleep 0.05; done; exec \"$1\"";

        List<String> lines = run(ResourceManager.class, "sh", "-c", meet, arrivals, Programs.mpichHello());

        assertThat(lines.get(0)).matches("cores by broker: \\{0=\\d+, .*, 5=\\d+}");
        assertThat(lines)
                .containsSubsequence(
                        "first starts on brokers 0-1", "first exited with 0", "third starts on brokers 0-4")
                .containsSubsequence(
                        "second starts on brokers 2-5", "second exited with 0", "third starts on brokers 0-4")
                .anyMatch(line -> line.startsWith("size=2 sum=1 nodes=2 "))
                .anyMatch(line -> line.startsWith("size=4 sum=6 nodes=4 "))
                .anyMatch(line -> line.startsWith("size=5 sum=10 nodes=5 "));
    }

    @Test
    void theManagersPolicyShortensTheMeanWaitInTheSimulator() {
        List<Integer> waits = run(PolicyTrial.class).stream()
                .map(line -> Integer.valueOf(line.replaceAll("\\D", "")))
                .toList();

        assertThat(waits.get(1)).isPositive().isLessThan(waits.get(0) / 2);
    }

    private static List<String> run(Class<?> example, Object... arguments) {
        return Command.of(Checkout.java(), "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED")
                .with("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .with("-cp", System.getProperty("java.class.path"), example.getName())
                .with(arguments)
                .run()
                .succeeded()
                .lines();
    }
}
