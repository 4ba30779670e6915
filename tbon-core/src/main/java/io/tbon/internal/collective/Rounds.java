package io.tbon.internal.collective;

import io.tbon.BrokerSet;
import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.Topology;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.messaging.Fragments;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Carries groups' operations up to their apex, merging on the way, and the result back down the same edges. Large parts do
 * not wait for that: they spread in pieces from where they are, over each edge once and away from where they came.
 *
 * <p>A new epoch forgets all that is half done. Each member that still waits asks the apex for the result, in case only some got
 * it, and otherwise contributes again. An apex that has restarted asks the members, and takes the result from the first that has it, or puts that of
 * a gather together again from their parts.
 */
public final class Rounds implements EpochListener, Draining {
    private static final int ENDINGS_KEPT = 1024;

    private final Members members;
    private final Router router;
    private final Reducers reducers;
    private final Groups groups;
    private final Map<String, UnderWay> underWay = new HashMap<>();
    private final Map<String, Decision> decisions = new HashMap<>();
    private final Map<String, Frame> endings = new LinkedHashMap<>();
    private final Map<String, Inquiry> inquiries = new HashMap<>();
    private int resultsAndPieces;

    /** The recalls that a restarted apex could not answer with a result, and what the members have said so far. */
    private record Inquiry(long number, GroupOperation operation, List<Frame> recalls, List<Frame> witnesses) {}

    /** The last result of a group whose apex is here. Nobody can need an earlier one, having contributed to this. */
    private record Decision(Frame result, BrokerSet members) {}

    /** One group's rounds in this process, by broker, and the result that they share once one has joined its pieces. */
    private static final class UnderWay {
        final Int2ObjectHashMap<GroupRound> rounds = new Int2ObjectHashMap<>();

        /** Several links may bring the same piece, and the rounds keep the first. */
        final Map<List<Object>, Frame> pieces = new HashMap<>();

        Outcome joined = Outcome.NOTHING;
        long joinedNumber;
    }

    public Rounds(Members members, Router router, Reducers reducers, Groups groups) {
        this.members = members;
        this.router = router;
        this.reducers = reducers;
        this.groups = groups;
    }

    public void onContribution(Frame part) {
        int at = part.to();
        GroupRound round = roundOf(part);
        if (round == null) {
            return;
        }
        GroupOperation operation = round.operation;
        round.add(part, part.head().equals(operation.head()) ? part.outcome() : disagreement(round, part));
        int apex = operation.span().apex();
        int next = at == apex ? at : members.view().brokers().nextHop(at, apex);
        if (round.count != operation.span().countBehind(at, next)) {
            return;
        }
        Outcome rest = spreadIfLarge(at, part.name(), round, reducers.merge(operation.reducer(), round.takeParts()));
        if (at == apex) {
            decide(part.name(), round, rest);
        } else {
            router.toNeighbour(
                    at,
                    next,
                    Frame.of(Kind.CONTRIBUTION, round.number, round.count, part.name(), operation.head(), rest));
        }
    }

    /** A piece reaches the apex too, which answers for the result after a loss. */
    public void onPiece(Frame piece) {
        int at = piece.to();
        GroupRound round = roundOf(piece);
        if (round == null) {
            return;
        }
        GroupOperation operation = round.operation;
        Span span = operation.span();
        if (at == span.apex() || operation.gives(at)) {
            Frame first =
                    Objects.requireNonNull(underWay.get(piece.name())).pieces.putIfAbsent(piece.contentName(), piece);
            round.keep(first != null && first.body().length() == piece.body().length() ? first : piece);
        }
        Topology tree = members.topology();
        int target = operation.target();
        boolean wantedAbove =
                target == Frame.ANY ? span.countInSubtree(at) < span.members().size() : !tree.inSubtree(at, target);
        if (tree.inSubtree(at, piece.from()) && (wantedAbove || !tree.inSubtree(at, span.apex()))) {
            router.toParent(at, piece);
        }
        for (int child : members.view().brokers().children(at)) {
            boolean wanted = target == Frame.ANY ? span.countInSubtree(child) > 0 : tree.inSubtree(child, target);
            if (child != piece.from() && (wanted || tree.inSubtree(child, span.apex()))) {
                router.toNeighbour(at, child, piece);
            }
        }
    }

    public void onResult(Frame result) {
        int at = result.to();
        UnderWay group = underWay.get(result.name());
        GroupRound round = group == null ? null : group.rounds.remove(at);
        if (group == null || round == null) {
            return;
        }
        if (group.rounds.isEmpty()) {
            underWay.remove(result.name());
        }
        for (int child : round.children()) {
            int target = result.target();
            boolean whole = target == Frame.ANY
                    || (target != at && members.view().brokers().nextHop(at, target) == child);
            router.toNeighbour(at, child, whole ? result : withoutValue(result));
        }
        if (round.isMember) {
            groups.deliver(at, result.name(), result.id(), whole(group, round, result.outcome()));
        }
    }

    public void onRecall(Frame recall) {
        Decision decided = decisions.get(recall.name());
        Frame result = decided != null ? decided.result : endings.get(recall.name());
        boolean known = result != null && (result.id() == recall.id() || GroupOperation.endsGroup(result.outcome()));
        Frame answer = Frame.of(Kind.RECALLED, recall.id(), known ? 1 : 0, recall.name())
                .between(recall.to(), recall.origin());
        if (result != null && known) {
            boolean whole = result.target() == Frame.ANY || result.target() == recall.origin();
            answer = answer.with((whole ? result : withoutValue(result)).outcome());
        }
        router.route(answer);
        if (result == null && !recall.head().isEmpty()) {
            inquire(recall);
        }
    }

    public void onWitness(Frame witness) {
        Inquiry inquiry = inquiries.get(witness.name());
        if (inquiry == null || inquiry.number() != witness.id()) {
            return;
        }
        inquiry.witnesses().add(witness);
        GroupOperation operation = inquiry.operation();
        Outcome outcome =
                operation.isSameForAll() && witness.number() == 1 ? witness.outcome() : gatheredAgain(inquiry);
        if (outcome != null) {
            inquiries.remove(witness.name());
            Frame result = Frame.of(Kind.RESULT, witness.id(), ++resultsAndPieces, witness.name())
                    .between(witness.to(), operation.target());
            decisions.put(
                    witness.name(),
                    new Decision(result.with(outcome), operation.span().members()));
            inquiry.recalls().forEach(this::onRecall);
        }
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        underWay.clear();
        inquiries.clear();
        decisions
                .values()
                .removeIf(decided -> !decided.members.intersection(epoch.gone()).isEmpty());
    }

    public void clear() {
        inquiries.clear();
        underWay.clear();
        decisions.clear();
    }

    @Override
    public int unfinished() {
        return underWay.size() + decisions.size();
    }

    /** Only the earliest operation that a member waits in can have a witness. */
    private void inquire(Frame recall) {
        Inquiry inquiry = inquiries.get(recall.name());
        if (inquiry == null || recall.id() < inquiry.number()) {
            inquiry = new Inquiry(
                    recall.id(), groups.operations().of(recall.head()), new ArrayList<>(), new ArrayList<>());
            inquiries.put(recall.name(), inquiry);
            for (int member : inquiry.operation().span().members()) {
                router.route(
                        Frame.of(Kind.INQUIRY, recall.id(), 0, recall.name()).between(recall.to(), member));
            }
        }
        if (recall.id() == inquiry.number()) {
            inquiry.recalls().add(recall);
        }
    }

    /** It takes every member's part. If none has completed the gather, they all contribute again and this must not decide it too. */
    private @Nullable Outcome gatheredAgain(Inquiry inquiry) {
        List<Frame> witnesses = inquiry.witnesses();
        if (witnesses.size() < inquiry.operation().span().members().size()
                || witnesses.stream().noneMatch(witness -> witness.number() == 1)) {
            return null;
        }
        return reducers.merge(
                inquiry.operation().reducer(),
                witnesses.stream().map(Frame::outcome).toList());
    }

    /**
     * A result passes a broker before anything of the next operation does, so a broker has one round of a group at a time. Only a result
     * that a witness gives does not. Its round then gives way, and this returns null for what still comes of it.
     */
    private @Nullable GroupRound roundOf(Frame frame) {
        UnderWay group = underWay.get(frame.name());
        if (group == null) {
            group = new UnderWay();
            underWay.put(frame.name(), group);
        }
        GroupRound round = group.rounds.get(frame.to());
        if (round == null || frame.id() > round.number) {
            round = new GroupRound(frame.id(), groups.operations().of(frame.head()));
            group.rounds.put(frame.to(), round);
        }
        return frame.id() < round.number ? null : round;
    }

    /** Returns what is left to go with the contribution or the result. */
    private Outcome spreadIfLarge(int at, String name, GroupRound round, Outcome merged) {
        Span span = round.operation.span();
        int fragmentBytes =
                merged.failed() ? 0 : round.fragmentBytes(merged.body().length(), at == span.apex());
        if (fragmentBytes == 0 || goesWhole(at, span) || !router.hasLinksAmong(span.members())) {
            return merged;
        }
        Frame piece = Frame.of(Kind.PIECE, round.number, ++resultsAndPieces, name, round.operation.head(), merged)
                .between(at, Frame.ANY)
                .hop(members.epoch(), at, at);
        for (Frame fragment : Fragments.of(piece, Math.min(fragmentBytes, router.fragmentBytes(Kind.PIECE)))) {
            onPiece(fragment);
        }
        return Outcome.NOTHING;
    }

    /** With no relay below the apex, a piece would only spare the brokers of a process a copy each. */
    private boolean goesWhole(int at, Span span) {
        return at == span.apex()
                && members.topology().height() - members.topology().depth(at) <= 1
                && (members.hasOneProcess() || !router.edgesShareLinks());
    }

    private void decide(String name, GroupRound round, Outcome rest) {
        int apex = round.operation.span().apex();
        inquiries.remove(name);
        Outcome outcome = whole(Objects.requireNonNull(underWay.get(name)), round, rest);
        Frame result =
                Frame.of(Kind.RESULT, round.number, ++resultsAndPieces, name).between(apex, round.operation.target());
        if (GroupOperation.endsGroup(outcome) || round.operation.name().equals(GroupOperation.CLOSE)) {
            decisions.remove(name);
            remember(name, result.with(outcome));
        } else if (!members.hasOneProcess()) {
            decisions.put(
                    name,
                    new Decision(result.with(outcome), round.operation.span().members()));
        }
        onResult(result.with(outcome.failed() ? outcome : rest).hop(members.epoch(), apex, apex));
    }

    private static Outcome whole(UnderWay group, GroupRound round, Outcome rest) {
        if (rest.failed() || !round.hasPieces()) {
            return rest;
        }
        if (group.joinedNumber != round.number) {
            group.joinedNumber = round.number;
            group.pieces.clear();
            try {
                group.joined = Outcome.of(round.join(rest.body()));
            } catch (LimitException e) {
                group.joined = Outcome.thrown(e);
            }
        }
        return group.joined;
    }

    private void remember(String name, Frame ending) {
        if (!members.hasOneProcess()) {
            endings.put(name, ending);
        }
        if (endings.size() > ENDINGS_KEPT) {
            endings.remove(endings.keySet().iterator().next());
        }
    }

    /** A gather's value goes only towards its target. */
    private static Frame withoutValue(Frame result) {
        return result.outcome().failed() ? result : result.withBody(Payload.EMPTY);
    }

    private static Outcome disagreement(GroupRound round, Frame part) {
        String one = round.operation.name();
        String other = part.head().reader().getString();
        return Outcome.Failure.REQUEST_FAILED.because("the members of the group '" + part.name()
                + "' disagree at its operation " + round.number + ": " + one + " against " + other
                + (other.equals(one) ? " with other arguments" : ""));
    }
}
