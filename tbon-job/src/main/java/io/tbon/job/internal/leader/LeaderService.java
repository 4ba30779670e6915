package io.tbon.job.internal.leader;

import io.tbon.BrokerState;
import io.tbon.Metric;
import io.tbon.MetricSource;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.Threads;
import io.tbon.codegen.Message;
import io.tbon.job.RankStatus;
import io.tbon.job.Signal;
import io.tbon.job.StackGroup;
import io.tbon.job.internal.coordination.Coordinator;
import io.tbon.job.internal.follower.FollowerService;
import io.tbon.job.internal.host.HostService;
import io.tbon.job.internal.kept.KeptOutputService;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.ranks.RankNews;
import io.tbon.job.internal.ranks.RankNewsCodec;
import io.tbon.job.internal.shared.JobRecordCodec;
import io.tbon.job.internal.store.KeptOutputCodec;
import io.tbon.job.internal.table.CensusAnswerCodec;
import io.tbon.job.internal.table.LeadOrderCodec;
import io.tbon.job.internal.table.LeaderMessages;
import io.tbon.job.internal.table.ServiceSettings;
import io.tbon.job.internal.table.TableService;
import io.tbon.pmi.Exchange;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Routes the messages for the jobs that one process leads. The table and the followers know nothing of this class, so they declare what
 * they send it: {@link LeaderMessages} and {@link RankNews}.
 */
public final class LeaderService implements Service, MetricSource {
    /** Is answered with the records of its jobs. */
    static final String LED = "job-leader.led";

    // These have a job's id, and are answered with its Inspected ranks, or with nothing if it does not run here.
    static final String RANKS = "job-leader.ranks";
    static final String STACKS = "job-leader.stacks";

    /** Has a {@link SignalOrder}. */
    static final String KILL = "job-leader.kill";

    /** From the leader of a detached job to the broker that has its policy for spawns. */
    static final String DECIDE = "job-leader.decide";

    /** How long a process that stops waits for the table to hear of its jobs. */
    private static final Duration LAST_WORDS = Duration.ofSeconds(2);

    private static final Duration IDLE_POLL = Duration.ofMillis(20);

    @Message
    record SignalOrder(long job, Signal signal) {}

    /** The list that was not asked for is empty. */
    @Message
    record Inspected(List<RankStatus> ranks, List<StackGroup> stacks) {}

    final LedJobs jobs;

    /** The shrinks that were asked for here, and that this process stays for even if it is to leave. */
    final AtomicInteger shrinks = new AtomicInteger();

    private final Overlay overlay;
    private final ServiceSettings settings;
    private @Nullable CompletionStage<?> stopped;

    private LeaderService(Overlay overlay, ServiceSettings settings) {
        this.overlay = overlay;
        this.settings = settings;
        jobs = new LedJobs(overlay);
        overlay.membership().listen(member -> {
            if (JobLayout.isGone(member)) {
                jobs.brokerGone(member.broker());
            } else if (member.broker() == 0 && member.state() == BrokerState.RUNNING && overlay.process() != 0) {
                jobs.rootReturned();
            }
        });
    }

    /** Gives every process all the services of jobs. This one comes last, since it looks the others up. */
    public static void install(
            OverlayBuilder tree, Exchange exchange, Supplier<Features> features, ServiceSettings settings) {
        FollowerService.install(tree, exchange, features);
        HostService.install(tree, settings.slots());
        KeptOutputService.install(tree, settings.directory());
        TableService.install(tree, settings);
        tree.processService(LeaderMessages.SERVICE, overlay -> new LeaderService(overlay, settings));
    }

    static @Nullable LeaderService of(Overlay overlay) {
        return overlay.service(LeaderMessages.SERVICE, LeaderService.class).orElse(null);
    }

    @Override
    public void handle(Request request) {
        Payload in = request.payload();
        switch (request.topic()) {
            case LeaderMessages.LEAD ->
                request.reply(jobs.lead(request.broker(), LeadOrderCodec.decode(in)) ? Payload.of(1) : Payload.EMPTY);
            case LeaderMessages.CANCEL -> tell(request, in.asLong(), Coordinator::cancel);
            case LeaderMessages.CENSUS -> request.reply(CensusAnswerCodec.encode(jobs.census()));
            case LeaderMessages.EXPIRED -> {
                KeptOutputService.of(overlay).removeFallback(request.broker(), KeptOutputCodec.decode(in));
                request.reply();
            }
            case LeaderMessages.DEPART -> departWhenIdle(request);
            case RankNews.OUTPUT_TOPIC -> receive(request, jobs.get(in.reader().getLong()));
            case RankNews.TOPIC -> hear(request, RankNewsCodec.decode(in));
            case LED -> request.reply(JobRecordCodec.encodeAll(jobs.records()));
            case RANKS, STACKS -> inspect(request, jobs.get(in.asLong()));
            case KILL -> {
                SignalOrder order = SignalOrderCodec.decode(in);
                tell(request, order.job(), job -> job.signal(order.signal()));
            }
            case DECIDE -> jobs.decisions.answer(request, SpawnQuestionCodec.decode(in));
            default -> request.fail("the leader has no method " + request.method());
        }
    }

    @Override
    public CompletionStage<?> stop() {
        stopped = stopped == null ? jobs.stop(LAST_WORDS) : stopped;
        return stopped;
    }

    @Override
    public List<Metric> metrics() {
        return jobs.metrics();
    }

    private void tell(Request request, long id, Consumer<Coordinator> action) {
        Coordinator job = jobs.get(id);
        if (job != null) {
            action.accept(job);
        }
        request.reply();
    }

    private static void receive(Request request, @Nullable Coordinator job) {
        if (job == null) {
            request.reply();
        } else {
            job.output.receive(request);
        }
    }

    private void hear(Request request, RankNews news) {
        Coordinator job = jobs.get(news.job());
        if (job != null) {
            job.hear(request, news);
        } else if (news instanceof RankNews.SpawnWanted) {
            request.fail("the job has ended");
        } else {
            request.reply();
        }
    }

    private static void inspect(Request request, @Nullable Coordinator job) {
        if (job == null || job.result.isDone()) {
            request.reply();
            return;
        }
        CompletableFuture<Inspected> answer = request.topic().equals(RANKS)
                ? job.inspection().ranks().thenApply(ranks -> new Inspected(ranks, List.of()))
                : job.inspection().stacks().thenApply(stacks -> new Inspected(List.of(), stacks));
        answer.whenComplete((found, error) -> {
            if (error == null) {
                request.reply(InspectedCodec.encode(found));
            } else {
                request.fail(Threads.explain(error));
            }
        });
    }

    private void departWhenIdle(Request request) {
        FollowerService ranks = FollowerService.of(overlay);
        if (jobs.isIdle() && shrinks.get() == 0 && (ranks == null || ranks.isIdle())) {
            request.reply();
            request.broker().execute(() -> settings.departure().accept(overlay));
        } else {
            request.broker().schedule(IDLE_POLL, () -> departWhenIdle(request));
        }
    }
}
