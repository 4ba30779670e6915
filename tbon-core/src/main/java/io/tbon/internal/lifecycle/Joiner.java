package io.tbon.internal.lifecycle;

import io.tbon.Topology;
import io.tbon.internal.control.Control.Challenge;
import io.tbon.internal.control.Control.Eviction;
import io.tbon.internal.control.Control.Hello;
import io.tbon.internal.control.Control.JoinRefused;
import io.tbon.internal.control.Control.Redirect;
import io.tbon.internal.control.Control.Welcome;
import io.tbon.internal.control.Identity;
import io.tbon.internal.control.Past;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Roster;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.Stage;
import io.tbon.internal.wire.Outcome;
import org.jspecify.annotations.Nullable;

/** This process's side of a join: a hello that it repeats until it is welcomed. */
public final class Joiner {
    private static final long FIRST_RETRY_NS = 100_000_000;
    private static final long LONGEST_RETRY_NS = 1_000_000_000;

    /** A new root waits for a member only until that would be lost, so it has this many tries even on a lossy network. */
    private static final int LEAST_TRIES = 16;

    private final boolean keepsTrying;
    private final long longestRetryNs;
    private final Members members;
    private final ProcessState state;
    private final Roster roster;
    private final Neighbourhood peers;
    private final Timers timers;
    private final Termination termination;
    private int contact;
    private String contactAddress = "";

    /** The ancestor that it was given. One that it is sent on to may die before it has named the root. */
    private String givenAddress = "";

    private long cookie;

    /** That of the root which gave the cookie. An earlier root's welcome may still be on its way. */
    private long term;

    private @Nullable Past past;
    private Timers.@Nullable Timer retry;
    private volatile String obstacle = "it was given no URI to join";

    public Joiner(
            Rules rules,
            Members members,
            ProcessState state,
            Roster roster,
            Neighbourhood peers,
            Timers timers,
            Termination termination) {
        keepsTrying = rules.elastic();
        longestRetryNs = Math.max(FIRST_RETRY_NS, Math.min(LONGEST_RETRY_NS, rules.lostAfterNs() / LEAST_TRIES));
        this.members = members;
        this.state = state;
        this.roster = roster;
        this.peers = peers;
        this.timers = timers;
        this.termination = termination;
    }

    public void join(int newContact, String address) {
        givenAddress = address;
        ask(newContact, address);
    }

    public void onRedirect(Redirect redirect) {
        if (awaits(redirect.life()) && isNearerTheRoot(redirect.contact(), contact)) {
            ask(redirect.contact(), redirect.address());
        }
    }

    /** From now on it speaks to the root at the one address that has answered. */
    public void onChallenge(Challenge challenge, long rootsTerm, String from) {
        if (awaits(challenge.life()) && challenge.cookie() != cookie) {
            obstacle = "the root has answered, but waits for other processes, or the parent's welcome did not come";
            cookie = challenge.cookie();
            term = rootsTerm;
            peers.setRootAddress(from);
            turnTo(0, from);
        }
    }

    public void onRefused(JoinRefused refusal) {
        if (awaits(refusal.life())) {
            hinder("process " + members.process() + " was refused: " + refusal.reason(), refusal.forGood());
        }
    }

    public void onUnreachable() {
        hinder("nothing listens at " + contactAddress + ", where process " + members.process() + " was to join", false);
    }

    public void onForeignVersion(int other, int theirs, int ours) {
        if (other == contact) {
            hinder(
                    "process " + members.process() + " speaks wire version " + ours + ", but process " + other
                            + " speaks version " + theirs + "; use one release of TBON on every host",
                    true);
        }
    }

    /** A process that was admitted and lost before its first welcome came has nothing to lose, and begins again. */
    public void onEviction(Eviction eviction) {
        if (eviction.life() == peers.life() && state.stage() == Stage.JOINING) {
            peers.beginLife();
            roster.add(roster.require(members.process()).withLife(peers.life()));
        } else if (eviction.life() == peers.life()) {
            termination.onEvicted(eviction.reason());
        }
    }

    /** What it has last heard that explains why it is not a member. Any thread may ask. */
    public String obstacle() {
        return obstacle;
    }

    /** Asks a new root to take it with its services running. */
    void rejoin(Past lastTerm) {
        past = lastTerm;
        term = 0;
        join(0, peers.rootAddress());
    }

    boolean awaits(Welcome welcome) {
        return awaits(welcome.life()) && welcome.root().life() == term;
    }

    /** Sends another joiner on to this one's contact, if that is nearer the root, so that none goes round in a circle. */
    void redirect(long life, String joiner) {
        if (!contactAddress.isEmpty() && isNearerTheRoot(contact, members.process())) {
            peers.post(
                    joiner,
                    new Redirect(
                            life, contact, state.isMember() ? roster.require(0).address() : contactAddress));
        }
    }

    private boolean isNearerTheRoot(int one, int other) {
        Topology tree = members.view().plan().processTree();
        return one < tree.size() && (other >= tree.size() || tree.depth(one) < tree.depth(other));
    }

    private boolean awaits(long life) {
        return life == peers.life() && state.isJoining();
    }

    private void ask(int newContact, String address) {
        obstacle = "no answer came from " + (newContact == 0 ? "the root" : "process " + newContact) + " at " + address
                + "; it may be down or have another secret, a firewall may block UDP, or the two may need another network (--iface)";
        turnTo(newContact, address);
    }

    private void turnTo(int newContact, String address) {
        contact = newContact;
        contactAddress = address;
        sayHello(FIRST_RETRY_NS);
    }

    private void sayHello(long retryNs) {
        if (retry != null) {
            retry.cancel();
        }
        if (state.isJoining()) {
            Identity self = roster.require(members.process());
            Hello hello = new Hello(self, members.view().plan().digest(), cookie, past);
            peers.ask(contact, contactAddress, hello);
            if (contact != 0 && !contactAddress.equals(givenAddress)) {
                peers.post(givenAddress, hello);
            }
            retry = timers.after(retryNs, () -> sayHello(Math.min(retryNs + retryNs / 2, longestRetryNs)));
        }
    }

    private void hinder(String message, boolean forGood) {
        obstacle = message;
        if (state.isJoining() && (forGood || !keepsTrying)) {
            termination.stopAlone(
                    past != null ? state.failure(message) : Outcome.Failure.START.because(message, members.local()));
        }
    }
}
