package io.tbon.internal.collective;

import io.tbon.BrokerSet;
import io.tbon.Group;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.TbonException;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.messaging.Key;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Outcome;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The open groups of this process's brokers. */
public final class Groups implements EpochListener, Draining {
    private static final int ENDINGS_KEPT = 1024;

    final Loop loop;
    final Router router;

    private final Members members;
    private final ProcessState state;
    private final Reducers reducers;
    private final GroupOperation.Cache operations;
    private final Map<Key, GroupMember> open = Collections.synchronizedMap(new LinkedHashMap<>());
    /** The failure that ended a member's group, as its part of that operation. An apex that has restarted gets it, also after a close. */
    private final Map<Key, Frame> endings = new LinkedHashMap<>();

    private volatile WeakReference<Gathered> lastGathered = new WeakReference<>(null);

    private record Gathered(Payload encoded, SortedMap<Integer, Payload> byBroker) {}

    public Groups(Members members, ProcessState state, Loop loop, Router router, Reducers reducers) {
        this.members = members;
        this.state = state;
        this.loop = loop;
        this.router = router;
        this.reducers = reducers;
        operations = new GroupOperation.Cache(members);
    }

    /** Any thread may call this. */
    public Group open(int broker, String name, BrokerSet brokers) {
        GroupMember member =
                open.computeIfAbsent(new Key(broker, name), key -> new GroupMember(this, broker, name, brokers));
        if (!members.absent().isEmpty()) {
            // By its first operation an absent member may have come, and know nothing of it.
            loop.execute(member::checkStanding);
        }
        if (!member.members().equals(brokers)) {
            throw new IllegalArgumentException("the group '" + name + "' is open with the members " + member.members());
        }
        return member;
    }

    public void onRecalled(Frame answer) {
        GroupMember member = open.get(new Key(answer.to(), answer.name()));
        if (member != null && answer.number() == 0) {
            member.contribute();
        } else if (member != null) {
            member.onResult(answer.id(), answer.outcome());
        }
    }

    public void onInquiry(Frame inquiry) {
        Key key = new Key(inquiry.to(), inquiry.name());
        GroupMember member = open.get(key);
        Frame ending = endings.get(key);
        if (ending != null && ending.id() == inquiry.id() && (member == null || member.hasFailed())) {
            router.toSelf(inquiry.to(), ending);
        } else if (member != null) {
            member.onInquiry(inquiry);
        }
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        for (GroupMember member : new ArrayList<>(open.values())) {
            BrokerSet gone = member.members().intersection(epoch.gone());
            if (gone.isEmpty()) {
                member.onEpoch(epoch.gone());
            } else {
                member.fail(members.loss(gone).exception());
            }
        }
    }

    public void failAll() {
        for (GroupMember member : new ArrayList<>(open.values())) {
            member.fail(state.closedException());
        }
    }

    @Override
    public int unfinished() {
        return open.size();
    }

    GroupOperation.Cache operations() {
        return operations;
    }

    Outcome prepare(Reducer reducer, int broker, Payload payload) {
        reducers.learn(reducer);
        return reducers.prepare(reducer.name(), broker, Outcome.of(payload));
    }

    /** Why a group of these brokers cannot go on, if so. */
    @Nullable
    TbonException obstacle(BrokerSet brokers) {
        if (state.hasStopped()) {
            return state.closedException();
        }
        BrokerSet lost = members.absent().isEmpty() ? BrokerSet.EMPTY : brokers.intersection(members.absent());
        return lost.isEmpty() ? null : members.loss(lost).exception();
    }

    /** The members in a process come one after another with the same result, whose map they then share. */
    SortedMap<Integer, Payload> byBroker(Payload gathered) {
        Gathered last = lastGathered.get();
        if (last == null || !last.encoded.equals(gathered)) {
            last = new Gathered(gathered, Collections.unmodifiableSortedMap(Reducer.byBroker(gathered)));
            lastGathered = new WeakReference<>(last);
        }
        return last.byBroker;
    }

    void deliver(int broker, String name, long number, Outcome outcome) {
        GroupMember member = open.get(new Key(broker, name));
        if (member != null) {
            member.onResult(number, outcome);
        }
    }

    void rememberEnding(int broker, Frame part) {
        endings.put(new Key(broker, part.name()), part);
        if (endings.size() > ENDINGS_KEPT) {
            endings.remove(endings.keySet().iterator().next());
        }
    }

    void remove(int broker, String name) {
        open.remove(new Key(broker, name));
    }
}
