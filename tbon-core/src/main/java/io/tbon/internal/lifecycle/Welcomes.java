package io.tbon.internal.lifecycle;

import io.tbon.Placement;
import io.tbon.Topology;
import io.tbon.internal.control.Control.Welcome;
import io.tbon.internal.control.Identity;
import io.tbon.internal.control.JournalRecord;
import io.tbon.internal.control.JournalRecord.NewView;
import io.tbon.internal.control.Standing;
import io.tbon.internal.journal.Journal;
import io.tbon.internal.journal.Recollection;
import io.tbon.internal.membership.Epochs;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.Roster;
import io.tbon.internal.membership.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Writes the welcome of each child that a record of the journal admits, and reads this process's own. */
public record Welcomes(
        Members members,
        ProcessState state,
        Roster roster,
        Neighbourhood peers,
        Epochs epochs,
        Journal journal,
        Recollection recollection,
        LifeCycle lifeCycle)
        implements Journal.Greeter {
    @Override
    public void welcome(int child, long place, List<JournalRecord> kept) {
        View view = members.view();
        List<JournalRecord> forChild = new ArrayList<>(kept);
        forChild.replaceAll(record -> record instanceof NewView change ? narrowed(change, child) : record);
        Standing standing = new Standing(
                view.state(),
                roster.encode(view.placement().processes()),
                state.isPlannedStart(),
                state.isInstanceReady(),
                state.isStopping(),
                state.isSuspended(),
                recollection.settled(),
                recollection.source(),
                place,
                forChild);
        long life = Objects.requireNonNull(peers.neighbour(child)).identity().life();
        peers.welcome(child, new Welcome(life, roster.require(0), standing));
    }

    /** Whoever adopts a process that may not have been welcomed yet welcomes it too, so a member may get one. */
    public void onWelcome(Welcome welcome) {
        boolean awaited = lifeCycle.onWelcome(welcome, () -> enterView(welcome.root(), welcome.standing()));
        if (!awaited
                && welcome.life() == peers.life()
                && welcome.root().life() == members.view().term()) {
            journal.onRecords(welcome.standing().place(), welcome.standing().kept());
        }
    }

    /** Its neighbours' identities are in the record that admitted it and in those that follow, which are all kept until it has them. */
    private void enterView(Identity root, Standing standing) {
        List<Identity> identities = new ArrayList<>();
        int admittedIn = 0;
        for (JournalRecord record : standing.kept()) {
            if (record instanceof NewView change) {
                identities.addAll(change.identities());
                admittedIn = change.joined().contains(members.process())
                        ? change.view().epoch()
                        : admittedIn;
            }
        }
        journal.restore(standing.place(), standing.kept());
        recollection.onWelcome(standing);
        epochs.enterWelcomed(root, standing, identities, admittedIn);
    }

    /**
     * A record that admits everyone reaches each process in its welcome alone. With one broker in each process, a subtree then needs only
     * its own identities and its ancestors', so that what a start sends does not grow with the square of its size.
     */
    private NewView narrowed(NewView change, int child) {
        Placement placement = members.view().placement();
        if (placement.size() > placement.processes() || !change.admitsAll()) {
            return change;
        }
        Topology tree = members.view().plan().processTree();
        List<Identity> needed = new ArrayList<>(change.identities());
        needed.removeIf(one -> !tree.inSubtree(child, one.process()) && !tree.inSubtree(one.process(), child));
        return new NewView(change.view(), change.joined(), true, needed);
    }
}
