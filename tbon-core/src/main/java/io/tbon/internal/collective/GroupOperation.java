package io.tbon.internal.collective;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.internal.membership.Members;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * What all members of a group must agree on for one operation.
 *
 * @param head all of it as bytes, which every contribution carries
 * @param target the member that gets the result, or {@link Frame#ANY} for all
 */
record GroupOperation(Payload head, String name, String reducer, int target, Span span) {
    /** The name of the operation by which a member leaves. */
    static final String CLOSE = "close";

    static final String BROADCAST = "broadcast from ";

    /** A limit may have been met by only some members, so they go on, and tell the others in the next operation. */
    static boolean endsGroup(Outcome outcome) {
        return outcome.failed() && !outcome.is(Outcome.Failure.LIMIT);
    }

    /** Whether the result is the members' parts end to end, so that a part can spread before the others have come. */
    boolean joinsParts() {
        return reducer.equals(BuiltInReducer.CONCAT.name()) || reducer.equals(BuiltInReducer.GATHER.name());
    }

    /** False for a gather, whose result only its target gets. */
    boolean isSameForAll() {
        return target == Frame.ANY;
    }

    boolean gives(int broker) {
        return target == Frame.ANY ? span.members().contains(broker) : broker == target;
    }

    /** The members in a process come one after another with the same operation, which they then share. */
    static final class Cache {
        private final Span.Cache spans;
        private @Nullable GroupOperation described;
        private @Nullable GroupOperation read;

        Cache(Members members) {
            spans = new Span.Cache(members);
        }

        GroupOperation of(String name, String reducer, int target, BrokerSet members) {
            GroupOperation last = described;
            if (last == null
                    || last.target != target
                    || !last.name.equals(name)
                    || !last.reducer.equals(reducer)
                    || !last.span.members().equals(members)) {
                last = of(Payload.writer()
                        .putString(name)
                        .putString(reducer)
                        .putInt(target)
                        .append(members.encode())
                        .build());
                described = last;
            }
            return last;
        }

        GroupOperation of(Payload head) {
            if (read == null || !read.head.equals(head) || !spans.isCurrent(read.span)) {
                PayloadReader in = head.reader();
                read = new GroupOperation(head, in.getString(), in.getString(), in.getInt(), spans.of(in.rest()));
            }
            return read;
        }
    }
}
