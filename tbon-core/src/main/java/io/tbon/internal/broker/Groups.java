package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.Reducer;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import org.agrona.collections.IntArrayList;

/**
 * Carries groups' operations up to their apex, merging on the way, and the result back down the same edges. A loss
 * forgets all that is half done. Members that still wait contribute again, and also ask the apex for the result, in
 * case it had been reached and only some got it.
 */
final class Groups {
    /** The name of the operation by which a member leaves. */
    static final String CLOSE = "close";

    private static final int ENDINGS_KEPT = 1024;

    private final Node node;
    private final Map<Key, GroupMember> members = Collections.synchronizedMap(new LinkedHashMap<>());
    private final Map<Key, Round> rounds = new HashMap<>();
    private final Map<String, Decision> decisions = new HashMap<>();
    private final Map<String, Frame> endings = new LinkedHashMap<>();
    private int decisionCount;

    // The members in a process come here one after another with the same, which they then share.
    private String lastDescription = "";
    private BrokerSet lastBrokers = BrokerSet.EMPTY;
    private Payload lastHead = Payload.EMPTY;
    private volatile WeakReference<Gathered> lastGathered = new WeakReference<>(null);

    private record Gathered(Payload encoded, SortedMap<Integer, Payload> byBroker) {}

    /** The last result of a group whose apex is here. Nobody can need an earlier one, having contributed to this. */
    private record Decision(Frame result, BrokerSet members) {}

    /** One broker's share of one operation. */
    private static final class Round {
        final List<Outcome> parts = new ArrayList<>();
        final IntArrayList contributors = new IntArrayList();
        final long number;
        final Payload head;
        final String operation;
        final String reducer;
        final int target;
        final Span span;
        int count;

        Round(long number, Payload head, Span.Cache spans) {
            this.number = number;
            this.head = head;
            PayloadReader in = head.reader();
            operation = in.getString();
            reducer = in.getString();
            target = in.getInt();
            span = spans.of(in.rest());
        }
    }

    Groups(Node node) {
        this.node = node;
    }

    /** What all members must agree on. */
    Payload head(String operation, String reducer, int target, BrokerSet brokers) {
        String description = operation + " " + target + " " + reducer;
        if (!description.equals(lastDescription) || !brokers.equals(lastBrokers)) {
            lastDescription = description;
            lastBrokers = brokers;
            lastHead = Payload.writer()
                    .putString(operation)
                    .putString(reducer)
                    .putInt(target)
                    .append(brokers.encode())
                    .build();
        }
        return lastHead;
    }

    SortedMap<Integer, Payload> byBroker(Payload gathered) {
        Gathered last = lastGathered.get();
        if (last == null || !last.encoded.equals(gathered)) {
            last = new Gathered(gathered, Collections.unmodifiableSortedMap(Reducer.byBroker(gathered)));
            lastGathered = new WeakReference<>(last);
        }
        return last.byBroker;
    }

    /** Any thread may call this. */
    GroupMember open(int broker, String name, BrokerSet brokers) {
        GroupMember member =
                members.computeIfAbsent(new Key(broker, name), key -> new GroupMember(node, broker, name, brokers));
        if (!member.members().equals(brokers)) {
            throw new IllegalArgumentException("the group '" + name + "' is open with the members " + member.members());
        }
        return member;
    }

    int apexOf(Payload head) {
        return new Round(0, head, node.spans).span.apex();
    }

    void remove(int broker, String name) {
        members.remove(new Key(broker, name));
    }

    void onContribution(Frame part) {
        int at = part.to();
        Key key = new Key(at, part.name());
        Round round = rounds.get(key);
        Decision decided = decisions.get(part.name());
        if ((round != null && part.id() < round.number) || (decided != null && part.id() <= decided.result.id())) {
            return; // Its sender missed the result, and has asked for it.
        }
        if (round == null || part.id() > round.number) {
            round = new Round(part.id(), part.head(), node.spans);
            rounds.put(key, round);
        }
        round.parts.add(part.head().equals(round.head) ? part.outcome() : disagreement(round, part));
        round.contributors.addInt(part.from());
        round.count += part.number();
        if (round.count == round.span.countInSubtree(at)) {
            Outcome merged = node.reducers.merge(round.reducer, round.parts);
            round.parts.clear();
            if (at == round.span.apex()) {
                decide(part.name(), round, merged);
            } else {
                Frame up = Frame.of(Kind.CONTRIBUTION, round.number, round.count, part.name());
                node.router.toParent(at, up.withHead(round.head).with(merged));
            }
        }
    }

    void onResult(Frame result) {
        int at = result.to();
        Round round = rounds.remove(new Key(at, result.name()));
        for (int i = 0; round != null && i < round.contributors.size(); i++) {
            int contributor = round.contributors.getInt(i);
            if (contributor == at) {
                deliver(at, result);
            } else {
                node.router.toNeighbour(at, contributor, forSubtree(contributor, result));
            }
        }
    }

    void onRecall(Frame recall) {
        Decision decided = decisions.get(recall.name());
        Frame result = decided != null ? decided.result : endings.get(recall.name());
        if (result != null && result.id() == recall.id()) {
            Frame answer =
                    Frame.of(Kind.RECALLED, result.id(), 0, result.name()).between(recall.to(), recall.origin());
            node.router.route(answer.with(forSubtree(recall.origin(), result).outcome()));
        }
    }

    void deliver(int broker, Frame result) {
        GroupMember member = members.get(new Key(broker, result.name()));
        if (member != null) {
            member.onResult(result.id(), result.outcome());
        }
    }

    void onLoss() {
        rounds.clear();
        decisions.values().removeIf(decided -> !decided.members
                .intersection(node.members.lost())
                .isEmpty());
        for (GroupMember member : snapshot()) {
            member.onLoss();
        }
    }

    void failAll() {
        for (GroupMember member : snapshot()) {
            member.fail(node.life.closedException());
        }
        rounds.clear();
        decisions.clear();
    }

    private List<GroupMember> snapshot() {
        return new ArrayList<>(members.values());
    }

    private void decide(String name, Round round, Outcome outcome) {
        int apex = round.span.apex();
        Frame result = Frame.of(Kind.RESULT, round.number, ++decisionCount, name)
                .between(apex, round.target)
                .with(outcome);
        if (outcome.failed() || round.operation.equals(CLOSE)) {
            decisions.remove(name);
            remember(name, result);
        } else if (node.handlers.keepsOutcomes()) {
            decisions.put(name, new Decision(result, round.span.members()));
        }
        onResult(result.hop(node.members.epoch(), apex, apex));
    }

    private void remember(String name, Frame ending) {
        if (node.handlers.keepsOutcomes()) {
            endings.put(name, ending);
        }
        if (endings.size() > ENDINGS_KEPT) {
            endings.remove(endings.keySet().iterator().next());
        }
    }

    /** A gather's value goes only towards its target. */
    private Frame forSubtree(int top, Frame result) {
        boolean wanted =
                result.target() == Frame.ANY || node.settings.topology().inSubtree(top, result.target());
        return wanted || result.outcome().failed() ? result : result.withBody(Payload.EMPTY);
    }

    private static Outcome disagreement(Round round, Frame part) {
        String other = part.head().reader().getString();
        return Outcome.Failure.REQUEST_FAILED.because("the members of the group '" + part.name()
                + "' disagree at its operation " + round.number + ": " + round.operation + " against " + other
                + (other.equals(round.operation) ? " with other arguments" : ""));
    }
}
