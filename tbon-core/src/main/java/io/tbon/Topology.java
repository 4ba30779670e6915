package io.tbon;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a tree whose root is broker 0. It never changes, so any thread may use it, and arrays going in or out
 * are copied. A shape that is no tree throws {@link IllegalArgumentException} with the cause.
 */
public final class Topology {
    /** The most brokers in a tree. */
    public static final int MAX_SIZE = 1 << 22;

    /** The root's parent. */
    public static final int NONE = -1;

    private static final int IRREGULAR = -1;
    private static final int BINOMIAL = -2;

    /** The fanout of a k-ary tree, or one of the two marks above. */
    private final int shape;

    private final int[] parents;
    private final int[] firstChildIndex;
    private final int[] children;
    private final int[] depths;
    private final int[] positions;
    private final int[] subtreeSizes;
    private final int height;

    private Topology(int shape, int[] parents) {
        int size = parents.length;
        this.shape = shape;
        this.parents = parents;
        firstChildIndex = new int[size + 1];
        children = new int[size - 1];
        depths = new int[size];
        positions = new int[size];
        subtreeSizes = new int[size];
        indexChildren();
        int[] byLevel = byLevel();
        for (int i = size - 1; i > 0; i--) {
            int broker = byLevel[i];
            subtreeSizes[parents[broker]] += ++subtreeSizes[broker];
        }
        subtreeSizes[0]++;
        for (int broker : byLevel) {
            int position = positions[broker] + 1;
            for (int i = firstChildIndex[broker]; i < firstChildIndex[broker + 1]; i++) {
                depths[children[i]] = depths[broker] + 1;
                positions[children[i]] = position;
                position += subtreeSizes[children[i]];
            }
        }
        height = depths[byLevel[size - 1]];
    }

    /** A tree filled level by level, with {@code fanout} children a broker: 0 is flat, and 1 is a chain. */
    public static Topology kary(int size, int fanout) {
        if (fanout < 0) {
            throw new IllegalArgumentException("the fanout must be 0 (flat) or more, not " + fanout);
        }
        int[] parents = rootedArray(size);
        for (int broker = 1; broker < size; broker++) {
            parents[broker] = fanout == 0 ? 0 : (broker - 1) / fanout;
        }
        return new Topology(fanout, parents);
    }

    /** A binomial tree, where a broker's parent is its number without the lowest set bit. */
    public static Topology binomial(int size) {
        int[] parents = rootedArray(size);
        for (int broker = 1; broker < size; broker++) {
            parents[broker] = broker & (broker - 1);
        }
        return new Topology(BINOMIAL, parents);
    }

    /** The tree in which {@code parents[b]} is the parent of broker b, and {@code parents[0]} is {@link #NONE}. */
    public static Topology ofParents(int... parents) {
        int[] checked = rootedArray(parents.length);
        if (parents[0] != NONE) {
            throw new IllegalArgumentException(
                    "a cycle or a second root: broker 0 is the root, but is given the parent " + parents[0]);
        }
        for (int broker = 1; broker < parents.length; broker++) {
            if (parents[broker] == NONE) {
                throw new IllegalArgumentException("two roots: brokers 0 and " + broker + " have no parent");
            }
            if (parents[broker] < 0 || parents[broker] >= parents.length) {
                throw new IllegalArgumentException("broker " + broker + " has the unknown parent " + parents[broker]);
            }
            checked[broker] = parents[broker];
        }
        return new Topology(IRREGULAR, checked);
    }

    /** Reads a file that has a {@code child parent} pair a line, and comments after {@code #}. */
    public static Topology read(Path file) throws IOException {
        return TopologyFile.read(file);
    }

    /** Reads what {@link #encode} wrote. */
    public static Topology decode(Payload encoded) {
        PayloadReader in = encoded.reader();
        int shape = in.getInt();
        int size = in.getInt();
        if (shape != IRREGULAR) {
            return shape == BINOMIAL ? binomial(size) : kary(size, shape);
        }
        int[] parents = rootedArray(size);
        for (int broker = 1; broker < size; broker++) {
            parents[broker] = in.getInt();
        }
        return ofParents(parents);
    }

    /** The shape as a payload: eight bytes, and four more a broker unless it is k-ary or binomial. */
    public Payload encode() {
        PayloadWriter out = Payload.writer().putInt(shape).putInt(size());
        for (int broker = 1; shape == IRREGULAR && broker < size(); broker++) {
            out.putInt(parents[broker]);
        }
        return out.build();
    }

    /** The number of brokers. */
    public int size() {
        return parents.length;
    }

    /** The fanout that a k-ary tree was made with, 0 if flat. For any other, the most children that a broker has. */
    public int fanout() {
        int most = 0;
        for (int broker = 0; shape < 0 && broker < size(); broker++) {
            most = Math.max(most, childCount(broker));
        }
        return shape < 0 ? most : shape;
    }

    /** The most edges between the root and a broker. */
    public int height() {
        return height;
    }

    /** The broker's parent, or {@link #NONE}. */
    public int parent(int broker) {
        return parents[broker];
    }

    /** The number of the broker's children. */
    public int childCount(int broker) {
        return firstChildIndex[broker + 1] - firstChildIndex[broker];
    }

    /** The broker's children, in ascending order. */
    public int[] children(int broker) {
        return Arrays.copyOfRange(children, firstChildIndex[broker], firstChildIndex[broker + 1]);
    }

    /** The number of edges between the root and the broker. */
    public int depth(int broker) {
        return depths[broker];
    }

    /** The number of brokers in the broker's subtree, with itself. */
    public int subtreeSize(int broker) {
        return subtreeSizes[broker];
    }

    /** The broker's place in a walk that takes each parent before its children. A subtree's places are consecutive. */
    public int preorder(int broker) {
        return positions[broker];
    }

    /** Whether {@code broker} is {@code top} or one of its descendants. */
    public boolean inSubtree(int top, int broker) {
        int offset = positions[broker] - positions[top];
        return offset >= 0 && offset < subtreeSizes[top];
    }

    /** The neighbour of {@code from} that is on the way to a different broker, {@code to}. */
    public int nextHop(int from, int to) {
        if (!inSubtree(from, to)) {
            return parents[from];
        }
        int low = firstChildIndex[from];
        int high = firstChildIndex[from + 1] - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (positions[children[middle]] <= positions[to]) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return children[low];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Topology that && Arrays.equals(parents, that.parents);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(parents);
    }

    /** {@code kary:K}, {@code binomial} or {@code custom}. */
    @Override
    public String toString() {
        return shape >= 0 ? "kary:" + shape : shape == BINOMIAL ? "binomial" : "custom";
    }

    private void indexChildren() {
        for (int broker = 1; broker < size(); broker++) {
            firstChildIndex[parents[broker]]++;
        }
        for (int broker = 1; broker <= size(); broker++) {
            firstChildIndex[broker] += firstChildIndex[broker - 1];
        }
        for (int broker = size() - 1; broker > 0; broker--) {
            children[--firstChildIndex[parents[broker]]] = broker;
        }
    }

    private int[] byLevel() {
        int[] order = new int[size()];
        int count = 1;
        for (int i = 0; i < count; i++) {
            System.arraycopy(children, firstChildIndex[order[i]], order, count, childCount(order[i]));
            count += childCount(order[i]);
        }
        if (count < size()) {
            int broker = BrokerSet.range(0, size()).minus(BrokerSet.of(order)).first();
            for (int step = 0; step < size(); step++) {
                broker = parents[broker];
            }
            throw new IllegalArgumentException("a cycle: broker " + broker + " is its own ancestor");
        }
        return order;
    }

    private static int[] rootedArray(int size) {
        if (size < 1 || size > MAX_SIZE) {
            throw new IllegalArgumentException("the size must be from 1 to " + MAX_SIZE + " brokers, not " + size);
        }
        int[] parents = new int[size];
        parents[0] = NONE;
        return parents;
    }
}
