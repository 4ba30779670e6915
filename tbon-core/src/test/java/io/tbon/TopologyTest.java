package io.tbon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
    @Property(seed = "1", tries = 200)
    void anySizeAndFanoutMakeATree(
            @ForAll @IntRange(min = 1, max = 600) int size, @ForAll @IntRange(max = 40) int fanout) {
        Topology tree = Topology.kary(size, fanout);
        assertIsTree(tree, size);
        for (int broker = 0; broker < size; broker++) {
            int expected = fanout == 0
                    ? (broker == 0 ? size - 1 : 0)
                    : Math.max(0, Math.min(fanout, size - 1 - broker * fanout));
            assertThat(tree.childCount(broker)).isEqualTo(expected);
        }
    }

    @Property(seed = "2", tries = 50)
    void aBinomialTreeIsLogarithmic(@ForAll @IntRange(min = 1, max = 600) int size) {
        assertIsTree(Topology.binomial(size), size);
        assertThat(1 << Topology.binomial(size).height()).isLessThanOrEqualTo(size);
    }

    @Property(seed = "3", tries = 100)
    void theProcessesOfAnyTreeFormATree(@ForAll @IntRange(min = 1, max = 200) int size, @ForAll long seed) {
        Random random = new Random(seed);
        Topology tree = random(size, random);
        int processes = 1 + random.nextInt(size);
        assertIsTree(tree, size);
        assertIsTree(Placement.even(size, processes).processTree(tree), processes);
    }

    @Test
    void aFileReadsAsPeopleSaveIt(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("tree"), "\uFEFF# child parent\r\n1\t0  \r\n\r\n2 3 # late\r\n3 0");
        assertThat(Topology.read(file)).isEqualTo(Topology.ofParents(Topology.NONE, 0, 3, 0));
    }

    @ParameterizedTest
    @CsvSource({
        "1 0;2 3;3 2, a cycle: broker",
        "1 0;0 1, a cycle or a second root",
        "1 0;3 2, two roots: brokers 0 and 2",
        "1 0;2 0;2 1, tree:3: broker 2 has two parents",
        "1 0;two 0, tree:2: 'two' is not",
        "1 0 5, tree:1: expected 'child parent'",
        "2000000000 0, tree:1: brokers are numbered from 0 to",
        "';', no 'child parent' pairs"
    })
    void aBadFileNamesTheCause(String lines, String cause, @TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("tree"), lines.replace(';', '\n'));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Topology.read(file))
                .withMessageContaining(cause);
    }

    static Topology random(int size, Random random) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, size).boxed().toList());
        Collections.shuffle(order.subList(1, size), random);
        int[] parents = new int[size];
        parents[0] = Topology.NONE;
        for (int i = 1; i < size; i++) {
            parents[order.get(i)] = order.get(random.nextInt(i));
        }
        return Topology.ofParents(parents);
    }

    private static void assertIsTree(Topology tree, int size) {
        List<Integer> reached = new ArrayList<>(List.of(0));
        for (int i = 0; i < reached.size() && reached.size() <= size; i++) {
            for (int child : tree.children(reached.get(i))) {
                assertThat(tree.parent(child)).isEqualTo(reached.get(i));
                reached.add(child);
            }
        }
        assertThat(reached).hasSize(size).doesNotHaveDuplicates();
        int at = size - 1;
        for (int hops = 0; at != size / 2; hops++) {
            assertThat(hops).isLessThan(2 * tree.height());
            int next = tree.nextHop(at, size / 2);
            assertThat(tree.parent(next) == at || tree.parent(at) == next).isTrue();
            at = next;
        }
        assertThat(Topology.decode(tree.encode())).isEqualTo(tree);
    }
}
