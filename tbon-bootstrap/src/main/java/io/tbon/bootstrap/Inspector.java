package io.tbon.bootstrap;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.Reducer;
import io.tbon.Survey;
import io.tbon.bootstrap.internal.plan.Plan;
import io.tbon.bootstrap.internal.shared.ClientTopics;
import io.tbon.job.HostInventory;
import io.tbon.job.JobSummary;
import io.tbon.job.Jobs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Looks at the brokers and jobs of a running instance from one of its processes. Any thread may call it, but only {@link #members} the loop's. */
final class Inspector {
    /** How long a look at the instance waits for a process, since it is most needed when one is silent. */
    static final Duration LOOK_PATIENCE = Duration.ofSeconds(2);

    private static final Duration PING_DEADLINE = Duration.ofSeconds(10);

    private final Overlay overlay;
    private final Jobs jobs;
    private final Broker from;

    Inspector(Overlay overlay, Jobs jobs) {
        this.overlay = overlay;
        this.jobs = jobs;
        from = overlay.brokers().get(0);
    }

    Status status(Plan plan) {
        Placement placement = overlay.placement();
        BrokerSet living = overlay.membership().living();
        CompletableFuture<Survey> pings =
                from.survey(placement.leads(living), ClientTopics.PING, Payload.EMPTY, Reducer.concat(), LOOK_PATIENCE);
        CompletableFuture<List<JobSummary>> running =
                jobs.running(from).completeOnTimeout(List.of(), LOOK_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        CompletableFuture<List<HostInventory>> hosts =
                jobs.inventory(from).completeOnTimeout(List.of(), LOOK_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        Survey heard = Instance.await(pings);
        BrokerSet responding = living;
        for (int lead : heard.late().union(heard.lost())) {
            responding = responding.minus(placement.brokers(placement.processOf(lead)));
        }
        return new Status(members(plan), Instance.await(running), responding, Instance.await(hosts));
    }

    /** A host that has never joined is named as the host list has it. */
    List<Member> members(Plan plan) {
        List<Member> brokers = new ArrayList<>();
        for (int broker : overlay.membership().all()) {
            Member member = overlay.membership().member(broker);
            if (overlay.membership().isRootAway() && overlay.placement().processOf(broker) == 0) {
                member = new Member(
                        broker, member.parent(), BrokerState.LOST, member.host(), member.pid(), member.life());
            }
            if (member.host().isEmpty() && broker < plan.placement().size()) {
                String host = plan.site(plan.placement().processOf(broker)).host();
                member = new Member(broker, member.parent(), member.state(), host, member.pid(), member.life());
            }
            brokers.add(member);
        }
        return brokers;
    }

    /** Returns the nanoseconds that a request takes there and back. */
    long ping(long broker) {
        BrokerSet all = overlay.membership().all();
        if (broker < 0 || broker > Integer.MAX_VALUE || !all.contains((int) broker)) {
            throw new IllegalArgumentException("there is no broker " + broker + "; the instance has " + all);
        }
        long sentNs = System.nanoTime();
        Instance.await(from.request((int) broker, ClientTopics.PING, Payload.EMPTY, PING_DEADLINE));
        return System.nanoTime() - sentNs;
    }
}
