package io.tbon;

import java.util.Arrays;
import java.util.BitSet;
import java.util.NoSuchElementException;
import java.util.PrimitiveIterator;
import org.jspecify.annotations.Nullable;

/**
 * A set of broker numbers, kept and written as ranges: {@code 0-3,8}. It never changes, so any thread may use it, and
 * it keeps no array of the caller's.
 */
public final class BrokerSet implements Iterable<Integer> {
    /** No brokers. */
    public static final BrokerSet EMPTY = new BrokerSet(new int[0]);

    /** The first number of each range and the one after its last, strictly ascending. */
    private final int[] bounds;

    private final int size;

    private BrokerSet(int[] bounds) {
        this.bounds = bounds;
        int count = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            count += bounds[i + 1] - bounds[i];
        }
        size = count;
    }

    /** These brokers, in any order. */
    public static BrokerSet of(int... brokers) {
        if (brokers.length == 1) {
            return range(brokers[0], brokers[0] + 1);
        }
        BitSet bits = new BitSet();
        for (int broker : brokers) {
            bits.set(checkNumber(broker));
        }
        return of(bits);
    }

    /** The brokers from {@code from} up to, but without, {@code to}. */
    public static BrokerSet range(int from, int to) {
        return to <= from ? EMPTY : new BrokerSet(new int[] {checkNumber(from), checkNumber(to - 1) + 1});
    }

    /** Reads the form {@code 0-3,8}, or throws {@link IllegalArgumentException} with the part that is wrong. */
    public static BrokerSet parse(String text) {
        BitSet bits = new BitSet();
        for (String part : text.isBlank() ? new String[0] : text.split(",", -1)) {
            int dash = part.indexOf('-');
            try {
                int first = Integer.parseInt((dash < 0 ? part : part.substring(0, dash)).strip());
                int last = dash < 0
                        ? first
                        : Integer.parseInt(part.substring(dash + 1).strip());
                if (last < first) {
                    throw new IllegalArgumentException("the broker range '" + part + "' runs backwards");
                }
                bits.set(checkNumber(first), checkNumber(last) + 1);
            } catch (NumberFormatException e) {
                throw new IllegalArgumentException("'" + part + "' is not a broker or a range such as 0-3", e);
            }
        }
        return of(bits);
    }

    /** Reads what {@link #encode} wrote. */
    public static BrokerSet decode(Payload encoded) {
        PayloadReader in = encoded.reader();
        int[] bounds = new int[(encoded.length() + Long.BYTES - 1) / Long.BYTES * 2];
        for (int i = 0; i < bounds.length; i++) {
            bounds[i] = in.getInt();
            if (bounds[i] <= (i == 0 ? -1 : bounds[i - 1]) || bounds[i] > Topology.MAX_SIZE) {
                throw new IllegalArgumentException("the payload is not a set of brokers");
            }
        }
        return new BrokerSet(bounds);
    }

    /** The set as a payload, at eight bytes a range. */
    public Payload encode() {
        PayloadWriter out = new PayloadWriter(bounds.length * Integer.BYTES);
        for (int bound : bounds) {
            out.putInt(bound);
        }
        return out.build();
    }

    /** The number of brokers. */
    public int size() {
        return size;
    }

    /** Whether there are none. */
    public boolean isEmpty() {
        return size == 0;
    }

    /** Whether the broker is in the set. */
    public boolean contains(int broker) {
        int found = Arrays.binarySearch(bounds, broker);
        return (found >= 0 ? found : -found) % 2 == 0;
    }

    /** The lowest broker. */
    public int first() {
        return iterator().nextInt();
    }

    /** The highest broker. */
    public int last() {
        if (isEmpty()) {
            throw new NoSuchElementException("no brokers");
        }
        return bounds[bounds.length - 1] - 1;
    }

    /** The brokers that are in either set. */
    public BrokerSet union(BrokerSet other) {
        return combine(other, 0b1110);
    }

    /** The brokers that are in both sets. */
    public BrokerSet intersection(BrokerSet other) {
        return combine(other, 0b1000);
    }

    /** The brokers of this set that are not in the other. */
    public BrokerSet minus(BrokerSet other) {
        return combine(other, 0b0010);
    }

    /** The brokers in ascending order, in an array that the caller owns. */
    public int[] toArray() {
        int[] brokers = new int[size];
        PrimitiveIterator.OfInt each = iterator();
        for (int i = 0; i < size; i++) {
            brokers[i] = each.nextInt();
        }
        return brokers;
    }

    /** The brokers in ascending order. */
    @Override
    public PrimitiveIterator.OfInt iterator() {
        return new PrimitiveIterator.OfInt() {
            private int range;
            private int taken;

            @Override
            public boolean hasNext() {
                return range < bounds.length;
            }

            @Override
            public int nextInt() {
                if (!hasNext()) {
                    throw new NoSuchElementException("no more brokers");
                }
                int broker = bounds[range] + taken++;
                if (broker + 1 == bounds[range + 1]) {
                    range += 2;
                    taken = 0;
                }
                return broker;
            }

            /** The inherited one loads a lambda. */
            @Override
            public Integer next() {
                return nextInt();
            }
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BrokerSet that && Arrays.equals(bounds, that.bounds);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bounds);
    }

    /** The form that {@link #parse} reads. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < bounds.length; i += 2) {
            text.append(i == 0 ? "" : ",").append(bounds[i]);
            if (bounds[i + 1] - bounds[i] > 1) {
                text.append('-').append(bounds[i + 1] - 1);
            }
        }
        return text.toString();
    }

    /** Sweeps both sets' bounds. Bit {@code inThis + 2 * inOther} of the truth table says what the result holds. */
    private BrokerSet combine(BrokerSet other, int truthTable) {
        int[] result = new int[bounds.length + other.bounds.length];
        int count = 0;
        int mine = 0;
        int theirs = 0;
        while (mine + theirs < result.length) {
            int next = Math.min(bound(mine), other.bound(theirs));
            mine += bound(mine) == next ? 1 : 0;
            theirs += other.bound(theirs) == next ? 1 : 0;
            if (((truthTable >> (mine % 2 + 2 * (theirs % 2))) & 1) != count % 2) {
                result[count++] = next;
            }
        }
        return new BrokerSet(Arrays.copyOf(result, count));
    }

    private int bound(int index) {
        return index < bounds.length ? bounds[index] : Integer.MAX_VALUE;
    }

    private static BrokerSet of(BitSet bits) {
        int[] bounds = new int[2 * bits.cardinality()];
        int count = 0;
        for (int from = bits.nextSetBit(0); from >= 0; from = bits.nextSetBit(bounds[count - 1])) {
            bounds[count++] = from;
            bounds[count++] = bits.nextClearBit(from);
        }
        return new BrokerSet(Arrays.copyOf(bounds, count));
    }

    private static int checkNumber(int broker) {
        if (broker < 0 || broker >= Topology.MAX_SIZE) {
            throw new IllegalArgumentException(
                    "brokers are numbered from 0 to " + (Topology.MAX_SIZE - 1) + ", not " + broker);
        }
        return broker;
    }
}
