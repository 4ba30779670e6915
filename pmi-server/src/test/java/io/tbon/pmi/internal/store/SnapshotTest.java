package io.tbon.pmi.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SnapshotTest {
    @Property(seed = "5", tries = 50)
    void holdsTheLatestValueOfEachKeyAndNeverChanges(@ForAll long seed) {
        Random random = new Random(seed);
        Map<String, String> expected = new HashMap<>();
        Snapshot snapshot = Snapshot.empty();
        for (int fence = 0; fence < 20; fence++) {
            Map<String, String> before = Map.copyOf(expected);
            Batch batch = new Batch();
            for (int puts = random.nextInt(1 << random.nextInt(8)); puts > 0; puts--) {
                String key = "k" + random.nextInt(200);
                expected.put(key, Long.toString(random.nextLong()).repeat(random.nextInt(3)));
                batch.add(bytes(key), bytes(expected.get(key)));
                assertThat(batch.get(bytes(key))).isEqualTo(bytes(expected.get(key)));
            }
            Snapshot next = snapshot.with(batch.packed().buffer());
            assertThat(contentsOf(next)).isEqualTo(expected);
            assertThat(contentsOf(snapshot)).isEqualTo(before);
            snapshot = next;
        }
    }

    @Example
    void fenceThatCarriesNothingAddsNothing() {
        Snapshot snapshot = Snapshot.empty();
        assertThat(snapshot.with(new Batch().packed().buffer())).isSameAs(snapshot);
    }

    @Example
    void manySmallFencesLeaveFewLayers() {
        Snapshot snapshot = Snapshot.empty();
        for (int fence = 0; fence < 10_000; fence++) {
            Batch batch = new Batch();
            batch.add(bytes("k" + fence), bytes("v".repeat(100 - fence / 100)));
            snapshot = snapshot.with(batch.packed().buffer());
            assertThat(snapshot.layers()).isLessThan(20);
        }
    }

    private static Map<String, String> contentsOf(Snapshot snapshot) {
        Map<String, String> contents = new HashMap<>();
        for (int i = 0; i < 200; i++) {
            ByteBuffer value = snapshot.get(bytes("k" + i));
            if (value != null) {
                contents.put("k" + i, UTF_8.decode(value).toString());
            }
        }
        return contents;
    }

    private static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(UTF_8));
    }
}
