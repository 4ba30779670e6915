package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.Reducer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Spreads a query from its origin to every neighbour that has targets beyond it, and reduces the answers on their way
 * back. A loss forgets all that is half done; the origin asks again, and handlers that have run repeat their answers.
 */
final class Queries {
    private final Node node;
    private final Map<Key, Branch> branches = new HashMap<>();

    /** One broker's share of a query. */
    private static final class Branch {
        final List<Outcome> parts = new ArrayList<>();
        final int cameFrom;
        final String reducer;
        int awaited;
        int answers;

        Branch(int cameFrom, String reducer) {
            this.cameFrom = cameFrom;
            this.reducer = reducer;
        }
    }

    Queries(Node node) {
        this.node = node;
    }

    static Payload head(Reducer reducer, BrokerSet targets) {
        return Payload.writer()
                .putString(reducer.name())
                .append(targets.encode())
                .build();
    }

    void onQuery(Frame query) {
        int at = query.to();
        long id = query.id();
        PayloadReader head = query.head().reader();
        Branch branch = new Branch(query.from(), head.getString());
        Span span = node.spans.of(head.rest());
        branches.put(new Key(at, id), branch);
        branch.awaited = 1 + spread(query, span);
        if (span.members().contains(at)) {
            node.handlers.serve(query, answer -> add(at, id, node.reducers.prepare(branch.reducer, at, answer), 1));
        } else {
            add(at, id, Outcome.NOTHING, 0);
        }
    }

    void onPartial(Frame partial) {
        add(partial.to(), partial.id(), partial.outcome(), partial.number());
    }

    void onRelease(Frame release) {
        PayloadReader head = release.head().reader();
        head.getPayload();
        spread(release, node.spans.of(head.rest()));

        node.handlers.release(release.to(), release.id());
    }

    void onLoss() {
        branches.clear();
    }

    /** Passes the frame on, and returns to how many neighbours. */
    private int spread(Frame frame, Span span) {
        int at = frame.to();
        int count = 0;
        for (int child : node.members.brokers().children(at)) {
            if (child != frame.from() && span.countInSubtree(child) > 0) {
                node.router.toNeighbour(at, child, frame);
                count++;
            }
        }
        boolean cameFromAbove = !node.settings.topology().inSubtree(at, frame.from());
        if (!cameFromAbove && span.countInSubtree(at) < span.members().size()) {
            node.router.toParent(at, frame);
            count++;
        }
        return count;
    }

    private void add(int at, long id, Outcome part, int answers) {
        Key key = new Key(at, id);
        Branch branch = branches.get(key);
        if (branch == null) {
            return;
        }
        if (answers > 0) {
            branch.parts.add(part);
            branch.answers += answers;
        }
        if (--branch.awaited > 0) {
            return;
        }
        branches.remove(key);
        Outcome merged = node.reducers.merge(branch.reducer, branch.parts);
        if (branch.cameFrom == at) {
            node.calls.complete(id, merged);
        } else {
            node.router.toNeighbour(
                    at,
                    branch.cameFrom,
                    Frame.of(Kind.PARTIAL, id, branch.answers, "").with(merged));
        }
    }
}
