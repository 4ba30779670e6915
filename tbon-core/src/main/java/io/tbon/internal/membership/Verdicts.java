package io.tbon.internal.membership;

import io.tbon.Topology;
import io.tbon.internal.control.Control.LinkReport;
import io.tbon.internal.control.Control.Probe;
import io.tbon.internal.control.Identity;
import io.tbon.internal.control.Trouble;
import io.tbon.internal.loop.Timers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * At the root, finds out what a report of a bad link means, by probing the process at its lower end. One that does not answer the root
 * either is lost. One that answers has only a bad link, and is moved under the root.
 *
 * <p>A root that did not run, or that hears nobody, holds that time against nobody.
 */
public final class Verdicts {
    /** The port and memory of a link that was just closed come free within this time. */
    private static final long LONGEST_WAIT_FOR_A_LINK_NS = 5_000_000_000L;

    /** A refusal is acted on at once, so it must not hang on a single datagram. */
    private static final int PROBES_AT_A_REFUSAL = 3;

    private final Rules rules;
    private final Members members;
    private final Roster roster;
    private final Neighbourhood peers;
    private final Timers timers;
    private final ViewChanges changes;
    private final Map<Long, Dispute> disputes = new LinkedHashMap<>();
    private final Int2ObjectHashMap<Answers> answers = new Int2ObjectHashMap<>();
    /** When it last had an exchange with any other process. */
    private long lastContactNs;

    /** One process's reports on one link, for as long as they keep coming. */
    private static final class Dispute {
        long beganNs;
        long reportedNs;

        /** Since when the lower end has answered the root's probes. */
        long answeringSinceNs;
    }

    /** When a process last answered a probe, and a large one. */
    private record Answers(long anyNs, long largeNs) {}

    public Verdicts(
            Rules rules, Members members, Roster roster, Neighbourhood peers, Timers timers, ViewChanges changes) {
        this.rules = rules;
        this.members = members;
        this.roster = roster;
        this.peers = peers;
        this.timers = timers;
        this.changes = changes;
        lastContactNs = timers.nowNs();
    }

    public void onReport(int reporter, LinkReport report) {
        View view = members.view();
        int other = report.process();
        if (reporter != 0) {
            probe(reporter, false);
        }
        // A reporter that is behind in the journal may speak of a life that is over, or of a link that is.
        if (!view.isPresent(other) || roster.require(other).life() != report.life()) {
            return;
        }
        if (other != 0 && view.processes().parent(other) == reporter) {
            changes.setSlow(other, report.trouble() != Trouble.NONE);
        }
        if (report.trouble() == Trouble.NONE || (other == 0 && report.trouble() != Trouble.FAULT)) {
            return;
        }
        if (other == 0) {
            judgeAnswering(reporter, 0, follow(reporter, report, reporter), report);
        } else if (reporter == 0 || view.hangsFrom(other, reporter)) {
            judge(other, reporter, follow(reporter, report, other), report);
        } else if (view.hangsFrom(reporter, other)
                && timers.nowNs() - follow(reporter, report, reporter).answeringSinceNs > rules.lostAfterNs()) {
            changes.move(reporter, other); // The upper end has not said a word, and is not lost either.
        }
    }

    /** A probe has come back from this process. */
    public void onAnswer(int process, Probe probe) {
        long nowNs = timers.nowNs();
        Answers last = answers.get(process);
        long largeNs = last == null ? nowNs - rules.lostAfterNs() : last.largeNs;
        answers.put(process, new Answers(nowNs, probe.large() ? nowNs : largeNs));
        lastContactNs = nowNs;
        changes.acquit(process);
        if (probe.trial()) {
            changes.moveBack(process);
        }
    }

    /**
     * A root that hears none of several others is more likely cut off than alone, for as long as those would wait for it. With one
     * other there is no telling.
     */
    void onBeat(boolean anyLinkWorks) {
        long nowNs = timers.nowNs();
        View view = members.view();
        long aloneNs = nowNs - lastContactNs;
        if (anyLinkWorks || view.presentProcesses().size() <= 2) {
            // A link that counts as working may have been silent for this long.
            lastContactNs = Math.max(lastContactNs, nowNs - rules.slowAfterNs());
        } else if (aloneNs > rules.slowAfterNs() && aloneNs < rules.rootWaitNs()) {
            // It was cut off for some time before it could tell, so every clock begins again.
            forgive(rules.lostAfterNs());
            changes.acquitTheSilent();
        }
        disputes.values().removeIf(dispute -> isOver(dispute, nowNs));
        answers.values().removeIf(last -> nowNs - last.anyNs > 2 * rules.lostAfterNs());
        for (int moved : view.moved()) {
            int upper = changes.upperToTry(moved);
            if (upper != Topology.NONE) {
                Identity lower = roster.require(moved);
                List<String> route =
                        upper == 0 ? List.of() : List.of(roster.require(upper).address(), lower.address());
                peers.post(lower, new Probe(view.term(), route, true, true));
            }
        }
    }

    void forgive(long pauseNs) {
        for (Dispute dispute : disputes.values()) {
            dispute.beganNs = Math.min(timers.nowNs(), dispute.beganNs + pauseNs);
        }
    }

    private Dispute follow(int reporter, LinkReport report, int lower) {
        long nowNs = timers.nowNs();
        long key = (long) reporter << Integer.SIZE | report.process();
        Dispute dispute = disputes.get(key);
        if (dispute == null || isOver(dispute, nowNs)) {
            dispute = new Dispute();
            // The root probes for itself, whatever the reporter says it has waited.
            dispute.beganNs = nowNs - Math.min(report.downNs(), rules.slowAfterNs() + rules.beatNs());
            dispute.answeringSinceNs = nowNs;
            disputes.put(key, dispute);
        }
        dispute.reportedNs = nowNs;
        if (!isAnswering(lower)) {
            dispute.answeringSinceNs = nowNs;
        }
        return dispute;
    }

    private void judge(int lower, int upper, Dispute dispute, LinkReport report) {
        boolean refused = report.trouble() == Trouble.REFUSED;
        for (int i = refused ? PROBES_AT_A_REFUSAL : 1; i > 0; i--) {
            probe(lower, false);
        }
        Answers last = answers.get(lower);
        long silentNs = timers.nowNs() - (last == null ? dispute.beganNs : Math.max(dispute.beganNs, last.anyNs));
        long beatNs = rules.beatNs();
        // An answer from before the refusal may have been its last.
        if (isAnswering(lower) && !(refused && last != null && last.anyNs <= dispute.beganNs)) {
            judgeAnswering(lower, upper, dispute, report);
        } else if (refused) {
            changes.suspect(lower, "its process has ended", beatNs + beatNs / 4, false);
        } else if (silentNs > rules.lostAfterNs()) {
            String lasted = rules.lostAfterNs() / 1_000_000 + " ms";
            String reason = report.trouble() == Trouble.DEAF
                    ? "its datagrams arrived, but for " + lasted + " it heard none, so the network drops one direction"
                    : "it was silent for " + lasted;
            // Hosts that die together were last heard up to a beat apart, and their watchers look up to a beat apart.
            changes.suspect(lower, reason, 2 * beatNs + beatNs / 4, true);
        }
    }

    /** Only a child of the root has no other parent to take. */
    private void judgeAnswering(int lower, int upper, Dispute dispute, LinkReport report) {
        long answeringNs = timers.nowNs() - dispute.answeringSinceNs;
        if (upper != 0 || members.view().processes().parent(lower) != 0) {
            if (answeringNs > rules.slowAfterNs()) {
                changes.move(lower, upper);
            }
        } else if (report.trouble() == Trouble.FAULT) {
            if (answeringNs > Math.min(LONGEST_WAIT_FOR_A_LINK_NS, rules.lostAfterNs() / 2)) {
                changes.loseForItsLink(lower, report.fault());
            }
        } else if (answeringNs > rules.lostAfterNs() - rules.slowAfterNs()) {
            changes.loseForItsLink(lower, whyNoStream(lower));
        } else {
            probe(lower, true);
        }
    }

    private String whyNoStream(int process) {
        if (timers.nowNs() - Objects.requireNonNull(answers.get(process)).largeNs > rules.lostAfterNs() / 2) {
            return "small datagrams pass but large ones do not, so the path's MTU may be less than " + rules.mtu()
                    + " bytes; set a smaller one with --mtu";
        }
        return "datagrams of any size pass, but its link to the root carries nothing; a firewall may block the other UDP ports"
                + " (see --ports), or one of the two has no room for a stream (see its log)";
    }

    private boolean isAnswering(int process) {
        Answers last = answers.get(process);
        return last != null && timers.nowNs() - last.anyNs <= rules.slowAfterNs();
    }

    private boolean isOver(Dispute dispute, long nowNs) {
        return nowNs - dispute.reportedNs > rules.slowAfterNs();
    }

    private void probe(int process, boolean large) {
        peers.post(roster.require(process), new Probe(members.view().term(), List.of(), large, false));
    }
}
