package io.tbon.internal.membership;

import io.tbon.Payload;
import io.tbon.internal.control.Control;
import io.tbon.internal.control.Control.Probe;
import io.tbon.internal.control.ControlCodec;
import io.tbon.internal.control.ControlDatagram;
import io.tbon.internal.control.ControlDatagramCodec;
import io.tbon.internal.control.Identity;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.wire.Carrier;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Wire;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a link to each neighbour in the view and to nobody else, and sends control messages. It knows the addresses of
 * its neighbours and of the root.
 */
public final class Neighbourhood {
    /** With the envelope and the other fields, this many bytes of text fit one datagram. */
    private static final int REASON_BYTES = Carrier.DATAGRAM_BYTES / 2;

    private final Members members;
    private final Wire wire;
    private final Timers timers;
    private final Int2ObjectHashMap<Neighbour> neighbours = new Int2ObjectHashMap<>();
    private long life;
    private String rootAddress = "";

    public Neighbourhood(Members members, Wire wire, Timers timers, long life) {
        this.members = members;
        this.wire = wire;
        this.timers = timers;
        this.life = life;
    }

    /** As much of a reason as a datagram has room for. */
    public static String shorten(String reason) {
        Payload bytes = Payload.of(reason);
        return bytes.length() <= REASON_BYTES
                ? reason
                : bytes.slice(0, REASON_BYTES).text() + "...";
    }

    /** What tells this process from the earlier and later ones of its number. */
    public long life() {
        return life;
    }

    /** From now on it takes nothing that was meant for the life so far. */
    public void beginLife() {
        life++;
    }

    /** Closes every link, and holds the streams that come until this process is in a view again. */
    public void dropLinks() {
        closeUnless(new IntHashSet());
        wire.enter(0, 0);
    }

    /** Makes the links those of the current view. Of two identities of one process the later counts. */
    void follow(List<Identity> identities, int sinceEpoch) {
        View view = members.view();
        IntHashSet wanted = view.neighbours(members.process());
        IntHashSet below = view.below(members.process());
        closeUnless(wanted);
        for (int i = identities.size() - 1; i >= 0; i--) {
            Identity identity = identities.get(i);
            if (wanted.contains(identity.process()) && !neighbours.containsKey(identity.process())) {
                neighbours.put(identity.process(), new Neighbour(identity, timers.nowNs()));
                wire.link(identity.process(), identity.address(), view.epoch(), sinceEpoch);
            }
        }
        for (Neighbour neighbour : neighbours.values()) {
            neighbour.below = below.contains(neighbour.process());
        }
        wire.enter(view.term(), view.epoch());
    }

    public @Nullable Neighbour neighbour(int process) {
        return neighbours.get(process);
    }

    public String rootAddress() {
        return rootAddress;
    }

    /** Takes the address from which the root has answered. */
    public void setRootAddress(String address) {
        rootAddress = address;
    }

    /** Sends over the link to a neighbour, ahead of any data. */
    public void tell(int process, Control message) {
        send(process, Frame.of(Kind.CONTROL, 0).withBody(ControlCodec.encode(message)));
    }

    /** Sends the one message that a process takes before it is a member. */
    public void welcome(int process, Control message) {
        send(process, Frame.of(Kind.WELCOME, 0).withBody(ControlCodec.encode(message)));
    }

    public void send(int process, Frame frame) {
        wire.send(process, frame.hop(0, members.process(), process));
    }

    /** Sends a datagram, which may be lost. */
    public void post(String address, Control message) {
        wire.post(address, enveloped(message), isLarge(message));
    }

    /** The same, and to a neighbour by the address that its link uses. */
    public void post(Identity receiver, Control message) {
        Neighbour neighbour = neighbours.get(receiver.process());
        if (neighbour != null && neighbour.identity().life() == receiver.life()) {
            wire.post(receiver.process(), enveloped(message), isLarge(message));
        } else {
            post(receiver.address(), message);
        }
    }

    /** Sends a datagram, and finds out if the process is gone. */
    public void ask(int process, String address, Control message) {
        if (wire.isReachable(process)) {
            post(address, message);
        } else {
            wire.ask(process, address, enveloped(message));
        }
    }

    public void askRoot(Control message) {
        ask(0, rootAddress, message);
    }

    public void postToRoot(Control message) {
        post(rootAddress, message);
    }

    public void postBelow(Control message) {
        for (Neighbour neighbour : neighbours.values()) {
            if (neighbour.below) {
                post(neighbour.identity(), message);
            }
        }
    }

    /** The child processes that have joined, and may still be there. */
    public int[] reachableChildren() {
        IntArrayList present = new IntArrayList();
        for (int child : members.view().processes().children(members.process())) {
            if (wire.isReachable(child)) {
                present.addInt(child);
            }
        }
        return present.toIntArray();
    }

    List<Neighbour> all() {
        return new ArrayList<>(neighbours.values());
    }

    private static boolean isLarge(Control message) {
        return message instanceof Probe probe && probe.large();
    }

    private Payload enveloped(Control message) {
        return ControlDatagramCodec.encode(new ControlDatagram(members.view().term(), life, members.epoch(), message));
    }

    private void closeUnless(IntHashSet wanted) {
        for (Neighbour neighbour : new ArrayList<>(neighbours.values())) {
            if (!wanted.contains(neighbour.process())) {
                neighbour.closed = true;
                neighbours.remove(neighbour.process());
                wire.unlink(neighbour.process());
            }
        }
    }
}
