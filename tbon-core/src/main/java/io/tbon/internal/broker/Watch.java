package io.tbon.internal.broker;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.collections.IntArrayList;

/**
 * Notices failures. A process pings those that hang from it and reports them to the root, whose verdict alone counts.
 * It stops itself when it has been out of touch with the root, through its parent and directly, for as long.
 */
final class Watch {
    private static final long LONGEST_BEAT_NS = 250_000_000;
    private static final long LONGEST_UNTIL_SLOW_NS = 3_000_000_000L;

    private final Node node;
    private final long lostNs;
    private final long slowNs;
    private final long beatNs;
    private final Map<Integer, Ward> wards = new LinkedHashMap<>();
    private long lastBeatNs;
    private long parentHeardNs;
    private long rootViaParentNs;
    private long rootHeardNs;

    /** A process that this one watches. */
    private static final class Ward {
        long heardNs;
        boolean unreachable;

        Ward(long nowNs) {
            heardNs = nowNs;
        }
    }

    Watch(Node node) {
        this.node = node;
        lostNs = node.settings.lostAfterNs();
        slowNs = Math.min(lostNs / 3, LONGEST_UNTIL_SLOW_NS);
        beatNs = Math.max(1, Math.min(lostNs / 16, LONGEST_BEAT_NS));
    }

    void begin() {
        lastBeatNs = node.loop.nowNs();
        parentHeardNs = lastBeatNs;
        rootViaParentNs = lastBeatNs;
        rootHeardNs = lastBeatNs;
        if (node.settings.placement().processes() > 1) {
            node.timers.after(beatNs, this::beat);
        }
    }

    void onAdmitted(int process) {
        wards.putIfAbsent(process, new Ward(node.loop.nowNs()));
    }

    /** Watches the child processes, and any other that hosts a child of a broker here. */
    void onTreeChanged() {
        if (node.settings.placement().processes() == 1) {
            return;
        }
        wards.keySet().removeIf(process -> node.members.verdictOn(process) == BrokerState.LOST);
        for (int child : node.members.processes().children(node.process)) {
            onAdmitted(child);
        }
        for (LocalBroker broker : node.brokers) {
            for (int child : node.members.brokers().children(broker.id())) {
                int process = node.processOf(child);
                if (process != node.process && process != 0) {
                    onAdmitted(process);
                }
            }
        }
    }

    /** The child processes that have joined, and may still be there. */
    int[] childProcesses() {
        IntArrayList present = new IntArrayList();
        for (int child : node.members.processes().children(node.process)) {
            Ward ward = wards.get(child);
            if (ward != null && !ward.unreachable) {
                present.addInt(child);
            }
        }
        return present.toIntArray();
    }

    void onPing(Frame ping) {
        if (ping.from() == node.members.processes().parent(node.process)) {
            parentHeardNs = node.loop.nowNs();
            rootViaParentNs = parentHeardNs - ping.id();
        }
        node.journal.acknowledge(ping.from());
    }

    void onPong(Frame pong) {
        Ward ward = wards.get(pong.from());
        if (ward != null) {
            ward.heardNs = node.loop.nowNs();
        }
        node.journal.onAck(pong.from(), pong.id());
    }

    void onProbe(Frame probe) {
        if (node.process == 0) {
            node.router.toProcess(probe.from(), Frame.of(Kind.ALIVE, 0));
        }
    }

    void onAlive() {
        rootHeardNs = node.loop.nowNs();
    }

    void onFrameFromLost(Frame frame) {
        if (frame.kind() == Kind.PONG || frame.kind() == Kind.PROBE) {
            node.router.toProcess(frame.from(), Frame.of(Kind.REJECTION, 0).with(eviction(frame.from())));
        }
    }

    void onUnreachable(int process) {
        Ward ward = wards.get(process);
        if (process == 0) {
            node.life.stopWithSubtree(node.life.abortion(root() + " is gone"), node.farewell.graceNs());
        } else if (ward != null) {
            ward.unreachable = true;
            report(process, BrokerState.LOST);
        } else if (process == node.members.processes().parent(node.process)) {
            parentHeardNs -= slowNs;
            probeRoot();
        }
    }

    void report(int process, BrokerState verdict) {
        node.router.toProcess(0, verdict(Kind.REPORT, process, verdict));
    }

    /** At the root, turns a report into a verdict. A loss before the instance is ready fails its start. */
    void onReport(Frame report) {
        int process = report.origin();
        BrokerState proposed = BrokerState.valueOf(report.name());
        BrokerState current = node.members.verdictOn(process);
        if (node.life.isStarting() && proposed == BrokerState.LOST) {
            String cause = node.members.nameProcess(process) + " went away before the tree was ready";
            node.life.onStopRequest(Outcome.Failure.START.because(
                    cause, node.settings.placement().brokers(process)));
        } else if (!node.life.isStarting() && current != BrokerState.LOST && current != proposed) {
            node.journal.append(verdict(Kind.VERDICT, process, proposed));
        }
    }

    Outcome eviction(int process) {
        return Outcome.Failure.CLOSED.because("the root declared " + node.members.nameProcess(process) + " lost");
    }

    private void beat() {
        long nowNs = node.loop.nowNs();
        forgivePause(nowNs);
        node.timers.after(beatNs, this::beat);
        long outOfTouchNs = node.process == 0 ? 0 : Math.min(nowNs - rootViaParentNs, nowNs - rootHeardNs);
        if (outOfTouchNs > lostNs) {
            node.life.stopAlone(
                    node.life.abortion(root() + " has been out of reach for " + lostNs / 1_000_000 + " ms"));
            return;
        }
        if (node.process != 0 && (nowNs - parentHeardNs > slowNs || outOfTouchNs > lostNs - slowNs / 2)) {
            probeRoot();
        } else if (node.process != 0 && nowNs - parentHeardNs > 2 * beatNs) {
            node.router.toProcess(node.members.processes().parent(node.process), Frame.of(Kind.PROBE, 0));
        }
        boolean cutOff = outOfTouchNs > slowNs + 2 * beatNs;
        for (Map.Entry<Integer, Ward> ward : wards.entrySet()) {
            if (cutOff) {
                ward.getValue().heardNs = nowNs; // The fault may well be on this side.
            }
            judge(ward.getKey(), ward.getValue(), nowNs);
            if (!ward.getValue().unreachable) {
                node.router.toProcess(ward.getKey(), Frame.of(Kind.PING, cutOff ? outOfTouchNs : 0));
            }
        }
    }

    /** A late beat means that this process was not running, and silence meanwhile is nobody else's fault. */
    private void forgivePause(long nowNs) {
        long pauseNs = nowNs - lastBeatNs - beatNs;
        lastBeatNs = nowNs;
        if (pauseNs > beatNs) {
            parentHeardNs = Math.min(nowNs, parentHeardNs + pauseNs);
            rootViaParentNs = Math.min(nowNs, rootViaParentNs + pauseNs);
            rootHeardNs = Math.min(nowNs, rootHeardNs + pauseNs);
            for (Ward ward : wards.values()) {
                ward.heardNs = Math.min(nowNs, ward.heardNs + pauseNs);
            }
        }
    }

    private void judge(int process, Ward ward, long nowNs) {
        long silentNs = nowNs - ward.heardNs;
        BrokerState seen = silentNs > slowNs ? BrokerState.SLOW : BrokerState.RUNNING;
        if (ward.unreachable || silentNs > lostNs) {
            report(process, BrokerState.LOST);
        } else if (seen != node.members.verdictOn(process)
                && node.members.processes().parent(process) == node.process) {
            report(process, seen);
        }
    }

    private void probeRoot() {
        node.router.toProcess(0, Frame.of(Kind.PROBE, 0));
    }

    private String root() {
        return "the root, " + node.members.name(BrokerSet.of(0)) + ",";
    }

    private static Frame verdict(Kind kind, int process, BrokerState state) {
        return Frame.of(kind, 0, 0, state.name()).between(process, 0);
    }
}
