package io.tbon.internal.collective;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What some of a query's brokers said.
 *
 * @param value the reduction of the answers, if any broker has answered
 */
record Tally(Payload value, BrokerSet answered, BrokerSet unserved, Map<Outcome, BrokerSet> failed) {
    static final Tally NONE = new Tally(Payload.EMPTY, BrokerSet.EMPTY, BrokerSet.EMPTY, Map.of());

    private static final int MOST_MESSAGES = 64;

    static Tally of(int broker, Outcome part) {
        BrokerSet one = BrokerSet.range(broker, broker + 1);
        if (!part.failed()) {
            return new Tally(part.body(), one, BrokerSet.EMPTY, Map.of());
        }
        return part.is(Outcome.Failure.UNKNOWN_SERVICE)
                ? new Tally(Payload.EMPTY, BrokerSet.EMPTY, one, Map.of())
                : failure(one, part);
    }

    static Tally of(Frame partial) {
        if (partial.head().isEmpty()) {
            return NONE;
        }
        PayloadReader in = partial.head().reader();
        BrokerSet answered = BrokerSet.decode(in.getPayload());
        BrokerSet unserved = BrokerSet.decode(in.getPayload());
        Map<Outcome, BrokerSet> failed = in.hasRemaining() ? new LinkedHashMap<>() : Map.of();
        while (in.hasRemaining()) {
            failed.put(Outcome.decode(in.getPayload()), BrokerSet.decode(in.getPayload()));
        }
        Tally tally = new Tally(partial.body(), answered, unserved, failed);
        return partial.outcome().failed() ? tally.withoutAnswers(partial.outcome()) : tally; // They did not fit here.
    }

    /** A part that the reducer rejects fails its own brokers, and leaves the others' answers standing. */
    static Tally merge(Reducers reducers, String reducer, List<Tally> parts) {
        Tally merged = mergeAll(reducers, reducer, parts);
        if (merged.failed.isEmpty() || !merged.answered.isEmpty() || parts.size() < 2) {
            return merged;
        }
        List<Tally> checked = new ArrayList<>(parts.size());
        for (Tally part : parts) {
            checked.add(mergeAll(reducers, reducer, List.of(part)));
        }
        return mergeAll(reducers, reducer, checked);
    }

    Frame toPartial(long id, boolean last) {
        PayloadWriter head = Payload.writer().putPayload(answered.encode()).putPayload(unserved.encode());
        for (Map.Entry<Outcome, BrokerSet> failure : failed.entrySet()) {
            head.putPayload(failure.getKey().encode())
                    .putPayload(failure.getValue().encode());
        }
        return Frame.of(Kind.PARTIAL, id, last ? 1 : 0, "", head.build(), Outcome.of(value));
    }

    /** Every broker that it accounts for. */
    BrokerSet heard() {
        BrokerSet all = answered.union(unserved);
        for (BrokerSet brokers : failed.values()) {
            all = all.union(brokers);
        }
        return all;
    }

    private static Tally failure(BrokerSet brokers, Outcome why) {
        return new Tally(Payload.EMPTY, BrokerSet.EMPTY, BrokerSet.EMPTY, Map.of(why, brokers));
    }

    private static Tally mergeAll(Reducers reducers, String reducer, List<Tally> parts) {
        List<Outcome> values = new ArrayList<>(parts.size());
        List<BrokerSet> answering = new ArrayList<>(parts.size());
        BrokerSet unserved = BrokerSet.EMPTY;
        Map<Outcome, BrokerSet> failed = Map.of();
        for (Tally part : parts) {
            if (!part.answered.isEmpty()) {
                values.add(Outcome.of(part.value));
                answering.add(part.answered);
            }
            unserved = part.unserved.isEmpty() ? unserved : unserved.union(part.unserved);
            if (!part.failed.isEmpty()) {
                failed = failed.isEmpty() ? new LinkedHashMap<>() : failed;
                for (Map.Entry<Outcome, BrokerSet> failure : part.failed.entrySet()) {
                    fold(failed, failure.getKey(), failure.getValue());
                }
            }
        }
        Outcome reduced = reducers.merge(reducer, values);
        BrokerSet answered = BuiltInReducer.union(answering);
        Tally merged = new Tally(reduced.body(), answered, unserved, failed);
        return reduced.failed() ? merged.withoutAnswers(reduced) : merged;
    }

    private Tally withoutAnswers(Outcome why) {
        Map<Outcome, BrokerSet> all = new LinkedHashMap<>(failed);
        fold(all, why, answered);
        return new Tally(Payload.EMPTY, BrokerSet.EMPTY, unserved, all);
    }

    private static void fold(Map<Outcome, BrokerSet> failed, Outcome why, BrokerSet brokers) {
        boolean fits = failed.size() < MOST_MESSAGES || failed.containsKey(why);
        failed.merge(fits ? why : Outcome.Failure.REQUEST_FAILED.because("other failures"), brokers, BrokerSet::union);
    }
}
