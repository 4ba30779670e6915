package io.tbon.internal.collective;

import io.tbon.Payload;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.messaging.Calls;
import io.tbon.internal.messaging.Fragments;
import io.tbon.internal.messaging.Handlers;
import io.tbon.internal.messaging.Key;
import io.tbon.internal.messaging.QueryHead;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a query from its origin to every neighbour that has targets beyond it, and reduces the answers on their way
 * back. A loss forgets all that is half done; the origin asks again, and handlers that have run repeat their answers.
 *
 * <p>A broker sends one reduction when all beyond it have answered. If that takes a good part of the deadline it sends what it
 * has, and from then on holds an answer only briefly, so that the origin knows who is late.
 */
public final class Queries implements EpochListener, Draining {
    /** The part of the deadline for which a broker waits for all its answers. */
    private static final int FIRST_WAIT_DIVISOR = 4;

    /** The part of the deadline for which the brokers from a leaf to the root, together, hold a later answer. */
    private static final int HOLD_DIVISOR = 16;

    private final Members members;
    private final Timers timers;
    private final Router router;
    private final Calls calls;
    private final Handlers handlers;
    private final Reducers reducers;
    private final Span.Cache spans;
    private final Map<Key, Branch> branches = new HashMap<>();

    /** The large bodies of queries, which the brokers here share. */
    private final Long2ObjectHashMap<Fragments> bodies = new Long2ObjectHashMap<>();

    /** The brokers of a process get one query one after another, and share its decoded head. */
    private Payload lastEncodedHead = Payload.EMPTY;

    private @Nullable QueryHead lastHead;

    /** One broker's share of a query. */
    private static final class Branch {
        final List<Tally> parts = new ArrayList<>();
        final int cameFrom;
        final QueryHead head;
        int awaited;
        boolean overdue;
        Timers.@Nullable Timer timer;

        Branch(int cameFrom, QueryHead head) {
            this.cameFrom = cameFrom;
            this.head = head;
        }

        void stopTimer() {
            if (timer != null) {
                timer.cancel();
                timer = null;
            }
        }
    }

    public Queries(Members members, Timers timers, Router router, Calls calls, Handlers handlers, Reducers reducers) {
        this.timers = timers;
        this.members = members;
        this.router = router;
        this.calls = calls;
        this.handlers = handlers;
        this.reducers = reducers;
        spans = new Span.Cache(members);
    }

    public void onQuery(Frame query) {
        int at = query.to();
        long id = query.id();
        QueryHead head = headOf(query);
        Span span = spans.of(head.targets());
        boolean asked = span.members().contains(at);
        if (query.from() == at && query.body().length() > Fragments.BYTES && !members.hasOneProcess()) {
            bodies.put(
                    id, new Fragments(query.body())); // Its way to other brokers here may lead through another process.
        }
        int neighbours = spread(query, span);
        Outcome body = query.isFragment() && asked ? collect(query) : query.outcome();
        if (!query.isLast()) {
            return;
        }
        Key key = new Key(at, id);
        Branch branch = new Branch(query.from(), head);
        branches.put(key, branch);
        branch.awaited = 1 + neighbours;
        if (neighbours > 0 && query.from() != at && head.timeLeftNs() < Timers.NEVER_NS / 2) {
            sendAfter(head.timeLeftNs() / FIRST_WAIT_DIVISOR, at, id, branch);
        }
        if (!asked) {
            add(at, id, Tally.NONE, true);
        } else if (body == null) { // Its release overtook it by another way.
            add(at, id, Tally.of(at, Outcome.Failure.REQUEST_FAILED.because("cancelled")), true);
        } else {
            handlers.serve(
                    query.isFragment() ? query.with(body) : query,
                    answer -> add(at, id, Tally.of(at, reducers.prepare(head.reducer(), at, answer)), true));
        }
    }

    public void onPartial(Frame partial) {
        add(partial.to(), partial.id(), Tally.of(partial), partial.number() == 1);
    }

    public void onRelease(Frame release) {
        spread(release, spans.of(headOf(release).targets()));
        bodies.remove(release.id());
        handlers.release(release.to(), release.id());
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        for (Branch branch : branches.values()) {
            branch.stopTimer();
        }
        branches.clear();
        bodies.clear();
    }

    @Override
    public int unfinished() {
        return branches.size() + bodies.size();
    }

    private QueryHead headOf(Frame frame) {
        if (lastHead == null || !frame.head().equals(lastEncodedHead)) {
            lastHead = QueryHead.decode(frame.head());
            lastEncodedHead = frame.head();
        }
        return lastHead;
    }

    private @Nullable Outcome collect(Frame fragment) {
        Fragments fragments = bodies.get(fragment.id());
        if (fragments == null && fragment.offset() == 0) {
            fragments = new Fragments(fragment.total());
            bodies.put(fragment.id(), fragments);
        }
        if (fragments == null) {
            return null;
        }
        fragments.add(fragment.offset(), fragment.body());
        return fragments.whole();
    }

    /** Passes the frame on, and returns to how many neighbours. */
    private int spread(Frame frame, Span span) {
        int at = frame.to();
        int count = 0;
        for (int child : members.view().brokers().children(at)) {
            if (child != frame.from() && span.countInSubtree(child) > 0) {
                router.toNeighbour(at, child, frame);
                count++;
            }
        }
        boolean cameFromAbove = !members.topology().inSubtree(at, frame.from());
        if (!cameFromAbove && span.countInSubtree(at) < span.members().size()) {
            router.toParent(at, frame);
            count++;
        }
        return count;
    }

    private void add(int at, long id, Tally part, boolean last) {
        Key key = new Key(at, id);
        Branch branch = branches.get(key);
        if (branch == null) {
            return;
        }
        boolean done = last && --branch.awaited == 0;
        if (done) {
            branches.remove(key);
        }
        if (branch.cameFrom == at) {
            addAtOrigin(id, part, done);
            return;
        }
        branch.parts.add(part);
        if (done) {
            sendBack(at, id, branch);
        } else if (branch.overdue && branch.timer == null) {
            sendAfter(
                    branch.head.timeLeftNs() / HOLD_DIVISOR / members.topology().height(), at, id, branch);
        }
    }

    private void addAtOrigin(long id, Tally part, boolean done) {
        if (calls.decoderOf(id) instanceof QueryAnswers<?> answers) {
            answers.parts.add(part);
        }
        if (done) {
            calls.complete(id, Outcome.NOTHING);
        }
    }

    private void sendAfter(long delayNs, int at, long id, Branch branch) {
        branch.timer = timers.after(delayNs, () -> {
            branch.overdue = true;
            sendBack(at, id, branch);
        });
    }

    private void sendBack(int at, long id, Branch branch) {
        branch.stopTimer();
        if (branch.awaited == 0 || !branch.parts.isEmpty()) {
            Tally merged = Tally.merge(reducers, branch.head.reducer(), branch.parts);
            branch.parts.clear();
            router.toNeighbour(at, branch.cameFrom, merged.toPartial(id, branch.awaited == 0));
        }
    }
}
