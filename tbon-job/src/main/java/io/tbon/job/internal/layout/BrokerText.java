package io.tbon.job.internal.layout;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Overlay;
import io.tbon.Threads;
import io.tbon.internal.shared.Closing;

/** Names brokers, and what became of them, in messages to a job's user. Any thread may call it. */
public final class BrokerText {
    private BrokerText() {}

    /** Returns why a job ends whose brokers have gone. */
    public static String describeLoss(Overlay overlay, BrokerSet lost) {
        return describeGone(overlay, lost, " is offline, with ranks of the job", " was lost with ranks of the job");
    }

    /** Returns why a job cannot start whose brokers had gone before. */
    public static String describeAbsence(Overlay overlay, BrokerSet absent) {
        return describeGone(
                overlay, absent, " is offline, so the job cannot start", " was lost, so the job cannot start");
    }

    private static String describeGone(Overlay overlay, BrokerSet gone, String ifOffline, String ifLost) {
        Member member = overlay.membership().member(gone.first());
        String reason = overlay.membership().reasonOfLoss(member.broker());
        return "broker " + member.broker() + (member.host().isEmpty() ? "" : " on " + member.host())
                + (member.state() == BrokerState.OFFLINE ? ifOffline : ifLost)
                + (gone.size() == 1 ? "" : " (in all, brokers " + gone + ")")
                + (reason.isEmpty() ? "" : ": " + reason);
    }

    /** Returns why this process's jobs end as it stops. Among daemons the instance may well go on. */
    public static String describeStop(Overlay overlay) {
        int lead = overlay.placement().brokers(overlay.process()).first();
        return (overlay.awaitsRoot() ? "the daemon on " + describe(overlay, lead) : "the instance")
                + " stopped while the job was running";
    }

    /** Returns why a call to the tree failed. The tree calls the instance closed when it is only this daemon that leaves. */
    public static String explain(Overlay overlay, Throwable error) {
        String why = Threads.explain(error);
        return Closing.isOrderly(why) ? describeStop(overlay) : why;
    }

    /** Returns such as {@code node2 (broker 2)}. */
    public static String describe(Overlay overlay, int broker) {
        String host = hostOf(overlay, broker);
        return host.isEmpty() ? "broker " + broker : host + " (broker " + broker + ")";
    }

    /** Returns nothing if it is not known. A stored table may name a broker that a root with a shorter list of hosts has not met. */
    public static String hostOf(Overlay overlay, int broker) {
        Membership members = overlay.membership();
        return members.all().contains(broker) ? members.member(broker).host() : "";
    }
}
