package io.tbon;

import static io.tbon.Daemons.time;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RetainedAcrossTermsTest {
    private final MemoryStore store = new MemoryStore();

    @Test
    void aClearingThatOneProcessMissedStandsAndNobodyGetsAnEventTwice() {
        Daemons five = new Daemons(5, 2);
        List<String> atTheLaggard = subscribe(five, 2);
        List<String> elsewhere = subscribe(five, 3);
        retain(five, "kept", "a");
        retain(five, "cleared", "b");
        five.runFor(0.1);
        five.simulation.partition(time(0.3), 2);
        retain(five, "cleared", "");
        five.runFor(0.1);

        five.await(five.restart(0).ready());
        List<String> atTheNewRoot = subscribe(five, 0);
        five.runFor(1);

        assertThat(atTheLaggard).isEqualTo(elsewhere).containsExactly("kept=a", "cleared=b", "cleared=");
        assertThat(atTheNewRoot).containsExactly("kept=a");
    }

    @Test
    void whatANewRootChangesBeforeTheOthersAreBackComesLast() {
        Daemons five = new Daemons(5, 2, tree -> tree.quorum(1));
        List.of("kept", "cleared", "replaced").forEach(topic -> retain(five, topic, "old"));
        five.runFor(0.1);

        five.simulation.partition(time(1), 0);
        five.await(five.restart(0).ready());
        retain(five, "cleared", "");
        retain(five, "replaced", "new");
        five.runFor(3);

        assertThat(subscribeAndWait(five, 4)).containsExactlyInAnyOrder("kept=old", "replaced=new");
    }

    @Test
    void theNextBestIsAskedIfTheProcessThatKnewMostDies() {
        Daemons three = new Daemons(3, 2);
        retain(three, "kept", "a");
        three.runFor(0.1);
        three.simulation.partition(time(0.2), 2);
        retain(three, "known to one", "b");
        three.runFor(0.1);

        Overlay root = three.restart(0);
        three.simulation.runUntil(() -> root.membership().living().size() == 3, time(1));
        three.simulation.crash(1);
        retain(three, "later", "c");

        assertThat(subscribeAndWait(three, 2)).containsExactly("kept=a", "later=c");
    }

    @Test
    void aStoreOutlivesEveryProcess() {
        Daemons first = new Daemons(3, 2, tree -> tree.retainedStore(store));
        retain(first, "kept", "a");
        retain(first, "cleared", "b");
        retain(first, "cleared", "");

        assertThat(subscribeAndWait(new Daemons(3, 2, tree -> tree.retainedStore(store)), 2))
                .containsExactly("kept=a");
    }

    @Test
    void theCallerWaitsForTheStoreAndHearsOfItsFailure() {
        Daemons three = new Daemons(3, 2, tree -> tree.retainedStore(store));
        store.written = new CompletableFuture<>();
        CompletableFuture<Long> kept = three.simulation.broker(2).retain("kept", Payload.of("a"));
        three.runFor(0.1);
        assertThat(kept).isNotDone();
        store.written.complete(null);
        three.await(kept);

        store.written = CompletableFuture.failedFuture(new IOException("the disk is full"));

        assertThatThrownBy(() -> retain(three, "late", "b"))
                .hasMessageContaining("published, but is not stored yet: the disk is full");
        assertThat(subscribeAndWait(three, 2)).containsExactly("kept=a", "late=b");
    }

    @Test
    void aStoreThatThrowsHasNotStoredTheEvent() {
        Daemons three = new Daemons(3, 2, tree -> tree.retainedStore(store));
        store.refusal = new IllegalStateException("the store is closed");

        assertThatThrownBy(() -> retain(three, "late", "b"))
                .hasMessageContaining("published, but is not stored yet: the store is closed");
    }

    @Test
    void theProcessesCorrectAStoreThatMissedTheLastChanges() {
        Daemons three = new Daemons(3, 2, tree -> tree.retainedStore(store));
        retain(three, "cleared", "a");
        Map<String, Payload> written = store.load();
        retain(three, "cleared", "");
        retain(three, "late", "b");
        three.runFor(0.1);
        store.rows.clear();
        store.rows.putAll(written);

        three.await(three.restart(0).ready());
        three.runFor(1);

        assertThat(subscribeAndWait(three, 0)).containsExactly("late=b");
        assertThat(store.rows).containsKey("late").doesNotContainKey("cleared");
    }

    private static void retain(Daemons daemons, String topic, String text) {
        daemons.await(daemons.simulation.broker(0).retain(topic, Payload.of(text)));
    }

    private static List<String> subscribe(Daemons daemons, int broker) {
        List<String> heard = new ArrayList<>();
        daemons.simulation
                .broker(broker)
                .subscribe(
                        "",
                        event -> heard.add(event.topic() + "=" + event.payload().text()));
        return heard;
    }

    private static List<String> subscribeAndWait(Daemons daemons, int broker) {
        List<String> heard = subscribe(daemons, broker);
        daemons.runFor(0.1);
        return heard;
    }
}
