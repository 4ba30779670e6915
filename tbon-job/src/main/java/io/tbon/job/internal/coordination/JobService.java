package io.tbon.job.internal.coordination;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Metric;
import io.tbon.MetricSource;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.job.Job;
import io.tbon.job.JobSpec;
import io.tbon.job.Signal;
import io.tbon.job.SpawnPolicy;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.ranks.Failure;
import io.tbon.job.internal.stacks.StackMerger;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.SpawnRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Routes the service's messages in one process: to the jobs that were launched here, or to the ranks that run here. */
public final class JobService implements Service, MetricSource {
    static final String STOPPED = "the instance stopped while the job was running";

    private static final int FIRST_NUMBERS = 1 << 30;

    final Drains drains;
    final Exchange exchange;

    private final LocalJobs localJobs;
    private final History history;
    private final Map<Long, Coordinator> launched = new HashMap<>();
    private final AtomicInteger launches;

    /** Spawned worlds and rehearsals count down, so that jobs keep consecutive ids. */
    private final AtomicInteger unlisted = new AtomicInteger();

    private long endedJobs;
    private long failedJobs;
    private boolean rootAway;
    private @Nullable CompletionStage<?> stopped;

    private JobService(Overlay overlay, Exchange exchange, Supplier<Features> features) {
        Broker loop = overlay.brokers().get(0);
        this.exchange = exchange;
        drains = new Drains(loop, this::isIdle);
        localJobs = new LocalJobs(loop, exchange, features, drains::check);
        history = new History(loop, drains::check);
        // A process that can have had an earlier life counts on from the clock, so that an old id names no new job.
        boolean onlyLife = overlay.process() == 0 && !overlay.awaitsRoot();
        launches = new AtomicInteger(onlyLife ? 0 : Math.floorMod(loop.nanoTime() / 1_000_000, FIRST_NUMBERS));
        overlay.membership().listen(this::changed);
    }

    /** Gives every process the service, which does without the system calls that the features lack. */
    public static void install(OverlayBuilder tree, Exchange exchange, Supplier<Features> features) {
        tree.processService(Topics.SERVICE, overlay -> new JobService(overlay, exchange, features))
                .reducer(new StackMerger())
                .reducer(new HistoryMerger());
    }

    static @Nullable JobService of(Overlay overlay) {
        return overlay.service(Topics.SERVICE, JobService.class).orElse(null);
    }

    /** Any thread may call this. */
    Job launch(Broker from, JobSpec spec, SpawnPolicy policy) {
        long id = spec.rehearsal() ? nextUnlistedId(from) : nextId(from);
        Coordinator job = new Coordinator(from, from.id(), drains.avoid(spec), policy, id);
        from.execute(() -> begin(job, false));
        return new LaunchedJob(from, job);
    }

    @Override
    public void handle(Request request) {
        PayloadReader in = request.payload().reader();
        long id = in.getLong();
        switch (request.topic()) {
            case Topics.LIST -> request.reply(summaries());
            case Topics.OUTPUT,
                    Topics.FAILED,
                    Topics.DEPARTED,
                    Topics.DIED,
                    Topics.NEVER_JOINED,
                    Topics.UNSUPPORTED,
                    Topics.KILL,
                    Topics.CANCEL -> toLauncher(request, id, in);
            case Topics.SPAWN -> spawn(request, launched.get(id), in);
            case Topics.RANKS, Topics.STACKS -> inspect(request, launched.get(id));
            case Topics.SUSPEND -> localJobs.suspend(in.getBoolean()).thenRun(request::reply);
            case Topics.DETACH -> detach(request, JobSpec.decode(in.getPayload()));
            case Topics.HISTORY, Topics.COPY, Topics.FIND, Topics.READ, Topics.AWAIT, Topics.EXITS ->
                history.handle(request, id, in);
            case Topics.DRAIN -> {
                drains.add(BrokerSet.decode(in.getPayload()));
                request.reply();
            }
            case Topics.IDLE -> drains.awaitIdle(request);
            case Topics.SLOTS, Topics.MAP -> HostSurvey.answer(request, in);
            default -> localJobs.handle(request, id, in);
        }
    }

    @Override
    public CompletionStage<?> stop() {
        if (stopped == null) {
            stopped = localJobs.stop();
            for (Coordinator job : List.copyOf(launched.values())) {
                job.abandon(STOPPED);
            }
        }
        return stopped;
    }

    @Override
    public List<Metric> metrics() {
        return List.of(
                Metric.gauge("tbon_running_jobs", "Jobs that this process leads.", realJobs()),
                Metric.counter("tbon_ended_jobs_total", "Jobs that this process has led to their end.", endedJobs),
                Metric.counter("tbon_failed_jobs_total", "Those of them whose exit code was not 0.", failedJobs),
                Metric.gauge(
                        "tbon_ranks", "Ranks in this process, of jobs that have not ended.", localJobs.rankCount()));
    }

    private long nextId(Broker from) {
        return Topics.jobId(from.id(), launches.incrementAndGet());
    }

    private long nextUnlistedId(Broker from) {
        return Topics.jobId(from.id(), unlisted.decrementAndGet());
    }

    private int realJobs() {
        int count = 0;
        for (Coordinator job : launched.values()) {
            count += job.isRehearsal() ? 0 : 1;
        }
        return count;
    }

    private void detach(Request request, JobSpec spec) {
        Broker from = request.broker();
        Coordinator job = new Coordinator(from, request.sender(), spec, SpawnPolicy.ACCEPT, nextId(from));
        if (stopped == null) {
            begin(job, true).whenComplete((known, rootGone) -> request.reply(Payload.of(job.id)));
        } else {
            request.fail(STOPPED);
        }
    }

    private CompletableFuture<?> begin(Coordinator job, boolean detached) {
        boolean listed = !job.isRehearsal();
        if (stopped != null || (!listed && realJobs() > 0)) {
            job.abandon(stopped != null ? STOPPED : LocalJobs.BUSY);
            return job.done;
        }
        launched.put(job.id, job);
        job.done.thenRun(() -> {
            launched.remove(job.id);
            if (listed) {
                endedJobs++;
                failedJobs += job.result.join().exitCode() == 0 ? 0 : 1;
            }
            drains.check();
        });
        CompletableFuture<?> known = listed ? history.follow(job, detached) : job.done;
        job.begin(() -> nextUnlistedId(job.from));
        return known;
    }

    private boolean isIdle() {
        return launched.isEmpty() && localJobs.isEmpty() && history.isCopied();
    }

    private void toLauncher(Request request, long id, PayloadReader in) {
        Coordinator job = launched.get(id);
        boolean running = job != null && !job.result.isDone();
        if (job != null) {
            switch (request.topic()) {
                case Topics.OUTPUT -> {
                    job.output.receive(request);
                    return;
                }
                case Topics.FAILED -> job.rankFailed(Failure.read(in));
                case Topics.UNSUPPORTED ->
                    job.output.warn("a rank asked for " + in.getString() + ", which is not supported");
                case Topics.CANCEL -> job.cancel();
                case Topics.KILL -> job.signal(Signal.valueOf(in.getString()));
                default -> job.rankLeft(request.topic(), in.getInt(), in);
            }
        }
        request.reply(Payload.writer().putBoolean(running).build());
    }

    private static void spawn(Request request, @Nullable Coordinator job, PayloadReader in) {
        if (job == null) {
            request.fail("the job has ended");
        } else {
            job.spawn(request, in.getInt(), SpawnRequest.decode(in.rest()));
        }
    }

    private static void inspect(Request request, @Nullable Coordinator job) {
        if (job == null || job.result.isDone()) {
            request.reply(Payload.writer().putBoolean(false).build());
        } else {
            job.inspection().serve(request);
        }
    }

    private Payload summaries() {
        PayloadWriter out = Payload.writer();
        for (Coordinator job : launched.values()) {
            if (!job.result.isDone() && !job.isRehearsal()) {
                out.putPayload(job.summary().encode());
            }
        }
        return out.build();
    }

    private void changed(Member member) {
        int broker = member.broker();
        if (JobLayout.isGone(member)) {
            rootAway |= broker == 0;
            drains.gone(broker);
            localJobs.launcherLost(broker);
            history.launcherGone(broker);
            for (Coordinator job : List.copyOf(launched.values())) {
                job.brokerGone(broker);
            }
        } else if (member.state() == BrokerState.RUNNING) {
            drains.joined(broker);
            if (broker == 0 && rootAway) {
                rootAway = false;
                history.rootReturned();
            }
        }
    }
}
