package io.tbon.job.internal.follower;

import io.tbon.Broker;
import io.tbon.Membership;
import io.tbon.Metric;
import io.tbon.MetricSource;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.Subscription;
import io.tbon.Threads;
import io.tbon.internal.shared.HeapLimit;
import io.tbon.job.StackGroup;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.EndedRanks;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.posix.Features;
import io.tbon.job.internal.ranks.Assignment;
import io.tbon.job.internal.ranks.LeaderLink;
import io.tbon.job.internal.ranks.LocalJob;
import io.tbon.job.internal.ranks.RankHost;
import io.tbon.job.internal.ranks.RankReport;
import io.tbon.job.internal.ranks.RankReportCodec;
import io.tbon.job.internal.shared.StackGroupCodec;
import io.tbon.job.internal.stacks.LocalStacks;
import io.tbon.job.internal.stacks.StackMerger;
import io.tbon.pmi.Exchange;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.RankMap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The jobs that have ranks in this process, doing as their leaders say. */
public final class FollowerService implements Service, MetricSource {
    /** Has a {@link WorldLaunch}. */
    public static final String LAUNCH = "job.launch";

    /** Has a {@link WorldOrder}. */
    public static final String ORDER = "job.order";

    // These stop and continue the ranks of every job, those yet to start too, and are answered once those are
    // signalled.
    public static final String SUSPEND = "job.suspend";
    public static final String RESUME = "job.resume";

    public static final String BUSY = "a rehearsal gives way to real jobs";

    private static final String NAME = "job";
    private static final int HEAP_BYTES_PER_RANK = 4096;

    /** How long an answer waits to say that the ranks have started, or that their output is delivered. A signal waits as long. */
    private static final Duration BRIEFLY = Duration.ofMillis(50);

    public final Exchange exchange;

    private final Broker loop;
    private final Overlay overlay;
    private final Supplier<Features> features;

    private final Map<Long, Entry> jobs = new HashMap<>();
    private CompletableFuture<?> disposals = CompletableFuture.completedFuture(null);
    private @Nullable CompletableFuture<RankHost> host;
    private @Nullable CompletableFuture<?> gone;
    private boolean stopped;
    private boolean suspended;

    private record Entry(LocalJob job, int leader, List<KeySpace> spaces, boolean rehearsal) {}

    private FollowerService(Overlay overlay, Exchange exchange, Supplier<Features> features) {
        this.overlay = overlay;
        this.exchange = exchange;
        this.features = features;
        loop = overlay.brokers().get(0);
        overlay.membership().listen(member -> {
            if (JobLayout.isGone(member)) {
                leaderLost(member.broker());
            }
        });
    }

    /** The service does without the system calls that the features lack. */
    public static void install(OverlayBuilder tree, Exchange exchange, Supplier<Features> features) {
        tree.processService(NAME, overlay -> new FollowerService(overlay, exchange, features))
                .reducer(new StackMerger());
    }

    public static @Nullable FollowerService of(Overlay overlay) {
        return overlay.service(NAME, FollowerService.class).orElse(null);
    }

    @Override
    public void handle(Request request) {
        String topic = request.topic();
        if (topic.equals(SUSPEND) || topic.equals(RESUME)) {
            suspend(topic.equals(SUSPEND)).thenRun(request::reply);
        } else if (stopped) {
            request.fail(BrokerText.describeStop(overlay));
        } else if (topic.equals(LAUNCH)) {
            host().whenCompleteAsync((started, error) -> launch(request, started, error), loop);
        } else if (topic.equals(ORDER)) {
            obey(request, WorldOrderCodec.decode(request.payload()));
        } else {
            request.fail("the job service has no method " + request.method());
        }
    }

    /** Kills every rank, and completes when they and the threads that served them have gone. */
    @Override
    public CompletionStage<?> stop() {
        if (gone == null) {
            stopped = true;
            for (long id : List.copyOf(jobs.keySet())) {
                dispose(id);
            }
            gone = host == null
                    ? disposals
                    : host.thenCompose(ranks -> CompletableFuture.anyOf(disposals, ranks.closed())
                                    .thenCompose(all -> ranks.close()))
                            .handle((closed, error) -> true);
        }
        return gone;
    }

    @Override
    public List<Metric> metrics() {
        return List.of(Metric.gauge("tbon_ranks", "Ranks in this process, of jobs that have not ended.", rankCount()));
    }

    public boolean isIdle() {
        return jobs.isEmpty();
    }

    private CompletableFuture<?> suspend(boolean value) {
        suspended = value;
        return CompletableFuture.allOf(
                jobs.values().stream().map(entry -> entry.job().suspend(value)).toArray(CompletableFuture<?>[]::new));
    }

    private int rankCount() {
        return jobs.values().stream()
                .filter(entry -> !entry.rehearsal())
                .flatMap(entry -> entry.spaces().stream())
                .mapToInt(space -> space.ranks().size())
                .sum();
    }

    private void leaderLost(int broker) {
        Map.copyOf(jobs).forEach((id, entry) -> {
            if (entry.leader() == broker) {
                dispose(id);
            }
        });
    }

    private void obey(Request request, WorldOrder order) {
        Entry entry = jobs.get(order.world());
        if (entry == null) {
            // The launch failed here, and the leader is winding the job up.
            request.reply();
            return;
        }
        LocalJob job = entry.job();
        if (order instanceof WorldOrder.AwaitStart) {
            after(job.started(), request, request::reply);
        } else if (order instanceof WorldOrder.AwaitEnd) {
            int lead = request.broker().id();
            after(job.ended(), request, () -> answerSoon(job.delivered(), request, all -> describeEnd(lead, job, all)));
        } else if (order instanceof WorldOrder.AwaitOutput) {
            after(job.delivered(), request, request::reply);
        } else if (order instanceof WorldOrder.Dispose) {
            dispose(order.world());
            request.reply();
        } else if (order instanceof WorldOrder.Input input) {
            job.input(input.bytes()).thenAccept(more -> request.reply(more ? Payload.of(1) : Payload.EMPTY));
        } else if (order instanceof WorldOrder.Report) {
            job.report().thenAccept(ranks -> request.reply(RankReportCodec.encodeAll(ranks)));
        } else if (order instanceof WorldOrder.TakeStacks) {
            job.report()
                    .thenCompose(this::takeStacks)
                    .thenAccept(groups -> request.reply(StackGroupCodec.encodeAll(groups)));
        } else {
            tell(job, order);
            request.reply();
        }
    }

    private static void tell(LocalJob job, WorldOrder order) {
        if (order instanceof WorldOrder.Kill kill) {
            job.signal(kill.signal(), kill.grace());
        } else if (order instanceof WorldOrder.Hurry) {
            job.hurry();
        } else if (order instanceof WorldOrder.Resize resize) {
            job.resizeTerminal(resize.size());
        } else if (order instanceof WorldOrder.Deserted deserted) {
            job.departed(deserted.rank(), deserted.fences());
        } else {
            job.survive(((WorldOrder.Survive) order).rank());
        }
    }

    private CompletableFuture<List<StackGroup>> takeStacks(List<RankReport> ranks) {
        Map<Integer, Long> pids = new HashMap<>();
        ranks.stream().filter(RankReport::isAlive).forEach(rank -> pids.put(rank.rank(), (long) rank.pid()));
        return LocalStacks.take(overlay.threads(), pids);
    }

    /** Ranks that a shutdown killed must not pass for ranks that ended well. */
    private void after(CompletableFuture<?> step, Request request, Runnable answer) {
        step.thenRunAsync(
                        () -> {
                            if (stopped) {
                                request.fail(BrokerText.describeStop(overlay));
                            } else {
                                answer.run();
                            }
                        },
                        loop)
                .exceptionally(error -> {
                    overlay.threads().fail(error);
                    return null;
                });
    }

    /** Answers when the step is done, or else in a moment. The function is told which. */
    private void answerSoon(CompletableFuture<?> step, Request request, Function<Boolean, Payload> answer) {
        Subscription timer = loop.schedule(BRIEFLY, () -> request.reply(answer.apply(false)));
        after(step, request, () -> {
            timer.close();
            request.reply(answer.apply(true));
        });
    }

    private CompletableFuture<RankHost> host() {
        if (host == null || host.isCompletedExceptionally()) {
            host = RankHost.start(features, overlay.threads());
        }
        return host;
    }

    /** A refusal is an answer, since a failure would end the query before the other processes have the job. */
    private void launch(Request request, @Nullable RankHost started, @Nullable Throwable error) {
        if (stopped || JobLayout.isGone(overlay.membership().member(request.sender()))) {
            request.fail(BrokerText.describeStop(overlay));
        } else if (started == null) {
            refuse(request, error);
        } else {
            try {
                Assignment assignment = assignment(WorldLaunchCodec.decode(request.payload()));
                LocalJob job = new LocalJob(
                        started, assignment, new LeaderLink(request.broker(), request.sender(), assignment.job()));
                jobs.put(
                        assignment.id(),
                        new Entry(
                                job,
                                request.sender(),
                                assignment.spaces(),
                                assignment.spec().rehearsal()));
                if (suspended) {
                    job.suspend(true);
                }
                answerSoon(job.started(), request, all -> all ? Payload.EMPTY : notStarted(request, ""));
            } catch (RuntimeException | Error e) {
                refuse(request, e);
            }
        }
    }

    private void refuse(Request request, @Nullable Throwable error) {
        String place = BrokerText.describe(overlay, request.broker().id());
        String reason = error == null ? "" : ": " + Threads.explain(error);
        request.reply(notStarted(request, "cannot start ranks on " + place + reason));
    }

    private static Payload notStarted(Request request, String refusal) {
        return NotStartedCodec.encodeAll(
                List.of(new WorldLaunch.NotStarted(request.broker().id(), refusal)));
    }

    private Assignment assignment(WorldLaunch launch) {
        if (launch.spec().rehearsal() && rankCount() > 0) {
            throw new IllegalStateException(BUSY);
        }
        RankMap map = launch.map();
        int[] brokers = map.brokers()
                .intersection(overlay.placement().brokers(overlay.process()))
                .toArray();
        long ranks = 0;
        for (int broker : brokers) {
            ranks += map.countOn(broker);
        }
        HeapLimit.require(ranks * HEAP_BYTES_PER_RANK, "serving " + ranks + " ranks in one process");
        List<KeySpace> spaces = new ArrayList<>();
        for (int broker : brokers) {
            spaces.add(exchange.open(overlay.broker(broker), launch.keySpace(), map));
        }
        spaces.get(0).setAttributes(launch.attributes());
        if (launch.spec().rehearsal()) {
            spaces.get(0).leaveUntimed();
        }
        Membership members = overlay.membership();
        boolean onCallersHost = members.member(launch.caller())
                .host()
                .equals(members.member(loop.id()).host());
        return new Assignment(
                launch.world(),
                launch.job(),
                launch.firstRank(),
                launch.spec(),
                map,
                spaces,
                onCallersHost,
                launch.windowBytes(),
                launch.gpus().getOrDefault(members.member(loop.id()).host(), new int[0]));
    }

    private void dispose(long id) {
        Entry entry = jobs.remove(id);
        if (entry != null) {
            disposals = CompletableFuture.allOf(disposals, entry.job().dispose());
            for (KeySpace space : entry.spaces()) {
                space.close();
            }
        }
    }

    private Payload describeEnd(int lead, LocalJob job, boolean delivered) {
        Payload ranks = EndedRanks.of(
                overlay.membership().member(lead).host(), job.ended().join());
        return RanksEndedCodec.encodeAll(List.of(new WorldOrder.RanksEnded(lead, job.fenceTimes(), ranks, delivered)));
    }
}
