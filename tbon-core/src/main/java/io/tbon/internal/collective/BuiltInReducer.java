package io.tbon.internal.collective;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Reducer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;

/** The reducers that need no registration. */
public final class BuiltInReducer implements Reducer {
    public static final Reducer SUM = new BuiltInReducer(Rule.SUM);
    public static final Reducer MIN = new BuiltInReducer(Rule.MIN);
    public static final Reducer MAX = new BuiltInReducer(Rule.MAX);
    public static final Reducer CONCAT = new BuiltInReducer(Rule.CONCAT);
    public static final Reducer GATHER = new BuiltInReducer(Rule.GATHER);
    public static final Reducer FOLD = new BuiltInReducer(Rule.FOLD);
    public static final Reducer HISTOGRAM = new BuiltInReducer(Rule.HISTOGRAM);
    public static final Reducer DISCARD = new BuiltInReducer(Rule.DISCARD);
    /** For answers that are pairs of payloads, a key and a value: each key once, with its values end to end. */
    public static final Reducer JOIN = new BuiltInReducer(Rule.JOIN);

    public static final List<Reducer> ALL = List.of(SUM, MIN, MAX, CONCAT, GATHER, FOLD, HISTOGRAM, DISCARD, JOIN);

    private enum Rule {
        SUM,
        MIN,
        MAX,
        CONCAT,
        GATHER,
        FOLD,
        HISTOGRAM,
        DISCARD,
        JOIN
    }

    private final Rule rule;
    private final String name;

    private BuiltInReducer(Rule rule) {
        this.rule = rule;
        name = "tbon." + rule.name();
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Payload prepare(int broker, Payload answer) {
        if (rule == Rule.GATHER) {
            return Payload.writer().putInt(broker).putPayload(answer).build();
        }
        if (rule == Rule.FOLD) {
            return folded(Map.of(answer, BrokerSet.of(broker)));
        }
        return rule == Rule.DISCARD ? Payload.EMPTY : answer;
    }

    @Override
    public Payload merge(List<Payload> parts) {
        return switch (rule) {
            case CONCAT, GATHER, DISCARD -> Payload.concat(parts);
            case SUM, MIN, MAX -> mergeNumbers(parts);
            case FOLD -> folded(byAnswer(parts));
            case HISTOGRAM -> mergeHistograms(parts);
            case JOIN -> joinByKey(parts);
        };
    }

    public static SortedMap<Integer, Payload> byBroker(Payload gathered) {
        SortedMap<Integer, Payload> answers = new TreeMap<>();
        for (PayloadReader in = gathered.reader(); in.hasRemaining(); ) {
            answers.put(in.getInt(), in.getPayload());
        }
        return answers;
    }

    public static Map<Payload, BrokerSet> byAnswer(List<Payload> parts) {
        Map<Payload, List<BrokerSet>> givers = new HashMap<>();
        for (Payload part : parts) {
            for (PayloadReader in = part.reader(); in.hasRemaining(); ) {
                givers.computeIfAbsent(in.getPayload(), answer -> new ArrayList<>())
                        .add(BrokerSet.decode(in.getPayload()));
            }
        }
        Map<Payload, BrokerSet> answers = new LinkedHashMap<>();
        givers.entrySet().stream()
                .map(answer -> Map.entry(answer.getKey(), union(answer.getValue())))
                .sorted(Comparator.comparingInt(answer -> answer.getValue().first()))
                .forEach(answer -> answers.put(answer.getKey(), answer.getValue()));
        return answers;
    }

    public static Payload fromHistogram(Histogram histogram) {
        byte[] bytes = new byte[histogram.getNeededByteBufferCapacity()];
        int length = histogram.encodeIntoByteBuffer(ByteBuffer.wrap(bytes));
        return Payload.wrap(Arrays.copyOf(bytes, length));
    }

    public static Histogram toHistogram(Payload encoded) {
        Histogram histogram = Histogram.decodeFromByteBuffer(ByteBuffer.wrap(encoded.toArray()), 0);
        histogram.setAutoResize(true);
        return histogram;
    }

    private Payload mergeNumbers(List<Payload> parts) {
        long merged = parts.get(0).asLong();
        for (int i = 1; i < parts.size(); i++) {
            long next = parts.get(i).asLong();
            if (rule == Rule.SUM) {
                merged = Math.addExact(merged, next);
            } else {
                merged = rule == Rule.MIN ? Math.min(merged, next) : Math.max(merged, next);
            }
        }
        return Payload.of(merged);
    }

    private static Payload mergeHistograms(List<Payload> parts) {
        Histogram merged = toHistogram(parts.get(0));
        for (int i = 1; i < parts.size(); i++) {
            merged.add(toHistogram(parts.get(i)));
        }
        return fromHistogram(merged);
    }

    private static Payload joinByKey(List<Payload> parts) {
        Map<Payload, PayloadWriter> values = new LinkedHashMap<>();
        for (Payload part : parts) {
            for (PayloadReader in = part.reader(); in.hasRemaining(); ) {
                values.computeIfAbsent(in.getPayload(), key -> Payload.writer()).append(in.getPayload());
            }
        }
        PayloadWriter out = Payload.writer();
        values.forEach((key, joined) -> out.putPayload(key).putPayload(joined.build()));
        return out.build();
    }

    private static Payload folded(Map<Payload, BrokerSet> answers) {
        PayloadWriter out = Payload.writer();
        answers.forEach((answer, brokers) -> out.putPayload(answer).putPayload(brokers.encode()));
        return out.build();
    }

    /** By halves, so that the many children of a flat tree do not cost the square of their number. */
    static BrokerSet union(List<BrokerSet> sets) {
        if (sets.isEmpty()) {
            return BrokerSet.EMPTY;
        }
        int half = sets.size() / 2;
        return half == 0 ? sets.get(0) : union(sets.subList(0, half)).union(union(sets.subList(half, sets.size())));
    }
}
