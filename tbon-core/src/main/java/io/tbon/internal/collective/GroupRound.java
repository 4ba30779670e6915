package io.tbon.internal.collective;

import io.tbon.Payload;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/** One broker's share of one operation of a group. */
final class GroupRound {
    /** Less than this is not worth frames of its own. */
    private static final int LEAST_PIECE_BYTES = 16 << 10;

    /** So much spreads at once, from however few members it comes. */
    private static final int LARGE_PIECE_BYTES = 4 << 20;

    /** With a result in about this many fragments, each level of the tree adds the time of one. More would only cost frames. */
    private static final int FRAGMENTS = 16;

    private static final int[] NO_CHILDREN = new int[0];

    final long number;
    final GroupOperation operation;

    /** Whether the broker itself has contributed. */
    boolean isMember;

    /** The members whose contributions have come. */
    int count;

    /** Of those, the ones whose bytes may be among the parts, and not in pieces already. */
    private int countInParts;

    // Most brokers are leaves, which need none of these lists.
    private List<Outcome> parts = List.of();
    private @Nullable IntArrayList children;
    private List<Frame> pieces = List.of();
    private long piecesBytes;

    GroupRound(long number, GroupOperation operation) {
        this.number = number;
        this.operation = operation;
    }

    void add(Frame contribution, Outcome part) {
        if (contribution.from() == contribution.to()) {
            isMember = true;
        } else {
            children = children == null ? new IntArrayList() : children;
            children.addInt(contribution.from());
        }
        count += contribution.number();
        countInParts += contribution.body().isEmpty() ? 0 : contribution.number();
        if (parts.isEmpty()) {
            parts = List.of(part);
        } else {
            parts = parts.size() == 1 ? new ArrayList<>(parts) : parts;
            parts.add(GroupOperation.endsGroup(part) ? 0 : parts.size(), part); // The first failure counts.
        }
    }

    List<Outcome> takeParts() {
        List<Outcome> taken = parts;
        parts = List.of();
        return taken;
    }

    /** The children that have contributed. */
    int[] children() {
        return children == null ? NO_CHILDREN : children.toIntArray();
    }

    void keep(Frame piece) {
        if (pieces.isEmpty()) {
            pieces = new ArrayList<>();
        }
        pieces.add(piece);
        piecesBytes += piece.body().length();
    }

    boolean hasPieces() {
        return !pieces.isEmpty();
    }

    /** The pieces and then the rest, in an order that is the same at every broker. */
    Payload join(Payload rest) {
        // The sort is stable, and the fragments of a piece came in order.
        pieces.sort((a, b) -> a.origin() != b.origin() ? a.origin() - b.origin() : a.number() - b.number());
        List<Payload> all = new ArrayList<>(pieces.size() + 1);
        for (Frame piece : pieces) {
            all.add(piece.body());
        }
        all.add(rest);
        return Payload.concat(all);
    }

    /** The size of the fragments in which this broker's merged parts should spread as a piece, or 0 if they should not. */
    int fragmentBytes(int mergedBytes, boolean atApex) {
        int members = operation.span().members().size();
        long expectedBytes;
        if (mergedBytes < LEAST_PIECE_BYTES || members == 1 || !(atApex || operation.joinsParts())) {
            return 0;
        } else if (atApex || operation.name().startsWith(GroupOperation.BROADCAST)) {
            expectedBytes = piecesBytes + mergedBytes;
        } else if (countInParts * FRAGMENTS * 3 / 2 >= members || mergedBytes >= LARGE_PIECE_BYTES) {
            expectedBytes = (long) mergedBytes * members / countInParts;
        } else {
            return 0;
        }
        return (int) Math.max(LEAST_PIECE_BYTES, Math.min(expectedBytes / FRAGMENTS, Integer.MAX_VALUE));
    }
}
