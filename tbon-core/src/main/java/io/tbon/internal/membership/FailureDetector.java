package io.tbon.internal.membership;

import io.tbon.Threads;
import io.tbon.internal.control.Control.Heartbeat;
import io.tbon.internal.control.Control.LinkReport;
import io.tbon.internal.control.Control.Probe;
import io.tbon.internal.control.Control.RootGone;
import io.tbon.internal.control.Trouble;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.wire.Wire;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Exchanges heartbeats with the neighbours, and reports each link that does not work to the root, whose {@link Verdicts} alone count. It
 * also notices when this process is out of touch with the root, both through its parent and directly.
 */
public final class FailureDetector implements EpochListener {
    /** A parent's bad news can come all at once, and the root is then asked this often before it counts as silent. */
    private static final int LEAST_QUESTIONS = 4;

    private final Rules rules;
    private final Members members;
    private final ProcessState state;
    private final Neighbourhood peers;
    private final Wire wire;
    private final Timers timers;
    private final Verdicts verdicts;
    private final RootWatcher rootWatcher;
    private final LongSupplier journalPlace;
    private long lastBeatNs;
    private long rootViaParentNs;
    private long rootHeardNs;
    private int questions;
    private boolean rumoured;

    public FailureDetector(
            Rules rules,
            Members members,
            ProcessState state,
            Neighbourhood peers,
            Wire wire,
            Timers timers,
            Verdicts verdicts,
            RootWatcher rootWatcher,
            LongSupplier journalPlace) {
        this.rules = rules;
        this.members = members;
        this.state = state;
        this.peers = peers;
        this.wire = wire;
        this.timers = timers;
        this.verdicts = verdicts;
        this.rootWatcher = rootWatcher;
        this.journalPlace = journalPlace;
    }

    public void begin() {
        lastBeatNs = timers.nowNs();
        rootViaParentNs = lastBeatNs;
        rootHeardNs = lastBeatNs;
        if (!members.hasOneProcess()) {
            timers.after(rules.beatNs(), this::beat);
        }
    }

    /** Returns whether it came from a neighbour. */
    public boolean onHeartbeat(int sender, long life, Heartbeat heartbeat) {
        Neighbour neighbour = peers.neighbour(sender);
        if (neighbour == null || neighbour.identity().life() != life) {
            return false;
        }
        neighbour.onHeartbeat(heartbeat, timers.nowNs());
        wire.onHeard(sender);
        if (sender == members.parentProcess()) {
            rootViaParentNs = timers.nowNs() - heartbeat.outOfTouchNs();
        }
        return true;
    }

    /** Passes a probe on. A process that still waits for its welcome does so too, since that may be what is held up. */
    public void onProbe(int sender, Probe probe) {
        List<String> route = probe.route();
        if (peers.rootAddress().isEmpty()) {
            return; // It is for an earlier life at this address.
        }
        if (route.isEmpty()) {
            peers.postToRoot(probe);
        } else {
            peers.post(
                    route.get(0),
                    new Probe(probe.term(), route.subList(1, route.size()), probe.large(), probe.trial()));
        }
        if (sender == 0 && probe.term() == members.view().term()) {
            rootHeardNs = timers.nowNs();
            rumoured = false;
            rootWatcher.onRootBack();
        }
    }

    /** Another process may be wrong about the root, so this one asks for itself, and has those below it do so. */
    public void onRootGone(int sender) {
        if (sender == 0) {
            onUnreachable(0);
        } else if (!rumoured) {
            rumoured = true;
            peers.postBelow(new RootGone());
            askRoot();
        }
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        rootHeardNs = timers.nowNs();
        rumoured = false;
    }

    public void onUnreachable(int process) {
        Neighbour neighbour = peers.neighbour(process);
        if (process == 0) {
            rootWatcher.onRootGone(members.nameRoot() + " is gone");
        } else if (neighbour != null && !neighbour.refused) {
            neighbour.refused = true;
            report(neighbour.report(rules, timers.nowNs()));
        }
    }

    public void onLinkFault(int process, Throwable cause, boolean mayPass) {
        Neighbour neighbour = peers.neighbour(process);
        if (neighbour != null) {
            neighbour.faultMayPass = mayPass;
            neighbour.fault = Neighbourhood.shorten("the link from " + members.nameProcess(members.process()) + " to "
                    + members.nameProcess(process) + " failed: " + Threads.explain(cause));
        }
    }

    private void beat() {
        long nowNs = timers.nowNs();
        // A late beat means that this process was not running, and silence meanwhile is nobody else's fault.
        long lateNs = nowNs - lastBeatNs - rules.beatNs();
        if (state.isSuspended() || lateNs > rules.beatNs()) {
            forgive(state.isSuspended() ? nowNs - lastBeatNs : lateNs, nowNs);
        }
        lastBeatNs = nowNs;
        timers.after(rules.beatNs(), this::beat);
        long outOfTouchNs = members.process() == 0 ? 0 : nowNs - Math.max(rootViaParentNs, rootHeardNs);
        boolean cutOff = outOfTouchNs > rules.slowAfterNs() + 2 * rules.beatNs();
        boolean anyWorks = false;
        for (Neighbour neighbour : peers.all()) {
            anyWorks |= !neighbour.isClosed() && watch(neighbour, cutOff ? outOfTouchNs : 0, nowNs);
        }
        if (members.process() == 0) {
            verdicts.onBeat(anyWorks);
        } else if (state.isMember()) {
            watchRoot(outOfTouchNs);
        }
    }

    /** Returns whether the two hear each other. */
    private boolean watch(Neighbour neighbour, long outOfTouchNs, long nowNs) {
        int process = neighbour.process();
        long writtenBytes = wire.bytesWrittenTo(process);
        long readBytes = wire.bytesReadFrom(process);
        neighbour.checkStreams(writtenBytes, readBytes, nowNs);
        peers.post(
                neighbour.identity(),
                new Heartbeat(
                        neighbour.silentNs(nowNs), outOfTouchNs, journalPlace.getAsLong(), writtenBytes, readBytes));
        LinkReport report = neighbour.report(rules, nowNs);
        if (neighbour.faultMayPass) {
            neighbour.faultMayPass = false;
            neighbour.fault = "";
            wire.reopen(process);
        }
        boolean recovered =
                neighbour.below && neighbour.hasSpoken && members.view().slow().contains(process);
        if (report.trouble() != Trouble.NONE || recovered) {
            report(report);
        }
        return neighbour.hasSpoken && (report.trouble() == Trouble.NONE || report.trouble() == Trouble.STUCK);
    }

    private void watchRoot(long outOfTouchNs) {
        Neighbour parent = peers.neighbour(members.parentProcess());
        boolean inDoubt = outOfTouchNs > rules.slowAfterNs();
        questions = inDoubt ? questions + 1 : 0;
        boolean gone = rumoured || state.stage() == Stage.ROOT_GONE;
        if (gone) {
            peers.postBelow(new RootGone());
        }
        if (inDoubt || gone || (parent != null && parent.refused)) {
            askRoot();
        } else {
            rootWatcher.onRootBack();
        }
        if (outOfTouchNs > rules.lostAfterNs() && questions > LEAST_QUESTIONS) {
            rootWatcher.onRootSilent(
                    members.nameRoot() + " has been out of reach for " + rules.lostAfterNs() / 1_000_000 + " ms");
        }
    }

    private void askRoot() {
        peers.askRoot(new LinkReport(0, members.view().term(), Trouble.SILENT, 0, ""));
    }

    private void forgive(long pauseNs, long nowNs) {
        rootViaParentNs = Math.min(nowNs, rootViaParentNs + pauseNs);
        rootHeardNs = Math.min(nowNs, rootHeardNs + pauseNs);
        for (Neighbour neighbour : peers.all()) {
            neighbour.forgive(pauseNs, nowNs);
        }
        verdicts.forgive(pauseNs);
    }

    private void report(LinkReport report) {
        if (members.process() == 0) {
            verdicts.onReport(0, report);
        } else {
            peers.postToRoot(report);
        }
    }
}
