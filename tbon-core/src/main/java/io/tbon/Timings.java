package io.tbon;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A histogram of nanoseconds for each {@link Phase}, to three significant digits. Any thread may use it. The histograms
 * that it hands out are copies, which the caller owns.
 */
public final class Timings {
    private final Map<Phase, Samples> phases = new EnumMap<>(Phase.class);

    /** No samples yet. {@link #add} collects those of many instances. */
    public Timings() {}

    /** Reads what {@link #encode} wrote. */
    public static Timings decode(Payload encoded) {
        Timings timings = new Timings();
        timings.read(encoded);
        return timings;
    }

    /** Adds a sample. */
    public synchronized void record(Phase phase, long durationNs) {
        samples(phase).record(Math.max(0, durationNs), 1);
    }

    /** Makes this the phase's only sample, for a caller whose phase begins before the tree's or ends after it. */
    public synchronized void replace(Phase phase, long durationNs) {
        phases.remove(phase);
        record(phase, durationNs);
    }

    /** Adds all the samples of the other. */
    public void add(Timings other) {
        read(other.encode());
    }

    /** A copy that has these phases alone. */
    public Timings only(Phase... kept) {
        Timings copy = decode(encode());
        copy.phases.keySet().retainAll(Arrays.asList(kept));
        return copy;
    }

    /** The phase's samples so far. */
    public synchronized Histogram histogram(Phase phase) {
        return samples(phase).toHistogram();
    }

    /** The phase's longest sample, unrounded, or 0. For one instance's T_READY and the like it is the only one. */
    public synchronized long maxNs(Phase phase) {
        return samples(phase).maxNs;
    }

    /** The samples as a payload. */
    public synchronized Payload encode() {
        PayloadWriter out = Payload.writer();
        for (Map.Entry<Phase, Samples> phase : phases.entrySet()) {
            phase.getValue().write(out.putString(phase.getKey().name()));
        }
        return out.build();
    }

    private synchronized void read(Payload encoded) {
        for (PayloadReader in = encoded.reader(); in.hasRemaining(); ) {
            samples(Phase.valueOf(in.getString())).read(in);
        }
    }

    private Samples samples(Phase phase) {
        Samples samples = phases.get(phase);
        if (samples == null) {
            samples = new Samples();
            phases.put(phase, samples);
        }
        return samples;
    }

    /** A histogram takes over 100 KB and is slow in a cold JVM, so samples wait in a list while that is smaller. */
    private static final class Samples {
        private static final int LIST_LIMIT = 8192;

        private LongArrayList listed = new LongArrayList();
        private @Nullable Histogram histogram;
        private long maxNs;

        void record(long durationNs, long count) {
            maxNs = Math.max(maxNs, durationNs);
            if (histogram == null && count == 1 && listed.size() < LIST_LIMIT) {
                listed.addLong(durationNs);
                return;
            }
            if (histogram == null) {
                histogram = toHistogram();
                listed = new LongArrayList();
            }
            histogram.recordValueWithCount(durationNs, count);
        }

        Histogram toHistogram() {
            Histogram copy = histogram == null ? new Histogram(3) : histogram.copy();
            copy.setAutoResize(true);
            for (int i = 0; i < listed.size(); i++) {
                copy.recordValue(listed.getLong(i));
            }
            return copy;
        }

        void write(PayloadWriter out) {
            for (int i = 0; i < listed.size(); i++) {
                out.putLong(1).putLong(listed.getLong(i));
            }
            if (histogram != null) {
                for (HistogramIterationValue step : histogram.recordedValues()) {
                    out.putLong(step.getCountAtValueIteratedTo()).putLong(Math.min(maxNs, step.getValueIteratedTo()));
                }
            }
            out.putLong(0);
        }

        void read(PayloadReader in) {
            for (long count = in.getLong(); count > 0; count = in.getLong()) {
                record(in.getLong(), count);
            }
        }
    }
}
