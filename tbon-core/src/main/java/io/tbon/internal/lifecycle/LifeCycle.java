package io.tbon.internal.lifecycle;

import io.tbon.internal.control.Control.RootGone;
import io.tbon.internal.control.Control.Welcome;
import io.tbon.internal.control.Past;
import io.tbon.internal.journal.RetainedEvents;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.RootWatcher;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.Stage;
import io.tbon.internal.membership.Turn;
import io.tbon.internal.membership.View;
import io.tbon.internal.messaging.Router;
import io.tbon.internal.wire.Outcome;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Does what each {@link Turn} of this process's life asks for, from its opening up to its {@link Shutdown} or {@link Termination}. */
public final class LifeCycle implements RootWatcher {
    private final Set<Long> terms = new LinkedHashSet<>();
    private final Rules rules;
    private final Members members;
    private final ProcessState state;
    private final Neighbourhood peers;
    private final Router router;
    private final Timers timers;
    private final RetainedEvents retained;
    private final Joiner joiner;
    private final Startup startup;
    private final Shutdown shutdown;
    private final Termination termination;
    private Timers.@Nullable Timer rootWait;

    public LifeCycle(
            Rules rules,
            Members members,
            ProcessState state,
            Neighbourhood peers,
            Router router,
            Timers timers,
            RetainedEvents retained,
            Joiner joiner,
            Startup startup,
            Shutdown shutdown,
            Termination termination) {
        this.rules = rules;
        this.members = members;
        this.state = state;
        this.peers = peers;
        this.router = router;
        this.timers = timers;
        this.retained = retained;
        this.joiner = joiner;
        this.startup = startup;
        this.shutdown = shutdown;
        this.termination = termination;
    }

    /** The process listens from now on. The root needs no welcome. */
    public void open() {
        startup.open();
        timers.after(rules.startTimeoutNs(), this::onStartTimeout);
        if (members.process() == 0 && state.take(Turn.WELCOMED, "it is the root")) {
            startup.startServices();
        }
    }

    @Override
    public void onRootSilent(String reason) {
        if (cannotWait()) {
            termination.onEvicted(reason);
        } else {
            awaitRoot(Turn.ROOT_FELL_SILENT, reason);
            router.giveUpOnStalledEdges();
        }
    }

    @Override
    public void onRootGone(String reason) {
        if (cannotWait()) {
            termination.stopWithSubtree(state.failure(reason));
        } else if (awaitRoot(Turn.ROOT_ENDED, reason)) {
            peers.postBelow(new RootGone());
        }
    }

    @Override
    public void onRootBack() {
        if (state.take(Turn.ROOT_SPOKE, "the same root has been heard again")) {
            stopWaiting();
            members.tellOf(members.view().placement().brokers(0));
            startup.advance();
        }
    }

    /** A root of another term has spoken. */
    public void onRootReplaced() {
        onRootGone(members.nameRoot() + " is gone");
        if (state.take(Turn.ROOT_REPLACED, "a new root has spoken")) {
            View view = members.view();
            peers.dropLinks();
            if (terms.size() < Past.MOST_TERMS) {
                terms.add(view.term());
            }
            joiner.rejoin(new Past(
                    view.term(),
                    view.epoch(),
                    view.presentProcesses(),
                    state.isInstanceReady() || !state.isStarting(),
                    retained.version(),
                    members.met(),
                    List.copyOf(terms)));
        }
    }

    /** Takes a welcome that this process waits for, and has it enter the view in between. */
    boolean onWelcome(Welcome welcome, Runnable enterView) {
        boolean fresh = state.stage() == Stage.JOINING;
        if (!joiner.awaits(welcome) || !state.take(Turn.WELCOMED, "the root has admitted it")) {
            return false;
        }
        stopWaiting();
        state.restore(welcome.standing());
        enterView.run();
        if (fresh) {
            startup.startServices();
        }
        startup.advance();
        if (welcome.standing().stopping()) {
            shutdown.begin();
        }
        return true;
    }

    private boolean cannotWait() {
        return !rules.awaitsRoot() || state.isStopping();
    }

    private boolean awaitRoot(Turn turn, String reason) {
        if (!state.take(turn, reason)) {
            return false;
        }
        if (rootWait == null) {
            String failure = reason + ", and did not return within " + rules.rootWaitNs() / 1_000_000 + " ms";
            rootWait = timers.after(rules.rootWaitNs(), () -> termination.stopAlone(state.failure(failure)));
        }
        members.tellOf(members.view().placement().brokers(0));
        return true;
    }

    private void stopWaiting() {
        if (rootWait != null) {
            rootWait.cancel();
            rootWait = null;
        }
    }

    private void onStartTimeout() {
        if (state.stage() == Stage.JOINING) {
            termination.stopAlone(Outcome.Failure.START.because(
                    "process " + members.process() + " did not join within the start timeout: " + joiner.obstacle(),
                    members.local()));
        } else {
            startup.onTimeout();
        }
    }
}
