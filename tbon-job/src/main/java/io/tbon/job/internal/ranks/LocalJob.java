package io.tbon.job.internal.ranks;

import io.tbon.Payload;
import io.tbon.job.RankStatus;
import io.tbon.job.Signal;
import io.tbon.job.WindowSize;
import io.tbon.job.internal.posix.ExitStatus;
import io.tbon.job.internal.posix.Reactor;
import io.tbon.pmi.KeySpace;
import io.tbon.pmi.Rank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One job's ranks in this process. They start, run and exit; their children get a moment to finish, and are killed;
 * the pipes are emptied. Any thread may call the public methods, which pass the work to the reactor's.
 */
public final class LocalJob {
    private static final int DESCRIPTORS_PER_RANK = 4;

    /** How long a child such as {@code tee} may go on writing after the ranks have exited. */
    private static final Duration LINGER = Duration.ofSeconds(1);

    private static final Duration LINGER_POLL = Duration.ofMillis(20);

    /** Most jobs end within this of their first exit, and so never tell the whole tree of it. */
    private static final Duration DEPARTURE_DELAY = Duration.ofMillis(200);

    /** How long the job waits for ranks that were killed. One that is stuck in the kernel may never die. */
    private static final Duration KILL_PATIENCE = Duration.ofSeconds(5);

    private static final Duration FIRST_MEMORY_SAMPLE = Duration.ofSeconds(1);
    private static final long SAMPLE_DELAY_PER_RANK_MS = 5;
    private static final Duration LONGEST_BETWEEN_SAMPLES = Duration.ofSeconds(30);

    private final RankHost host;
    private final Reactor reactor;
    private final Assignment assignment;
    private final LeaderLink leader;
    private final PmiMonitor monitor;
    private final Spawning spawning;
    private final Streams streams;
    private final ProcessGroup group;
    private final int rankCount;
    private final long descriptors;
    private final int firstRank;
    private final List<RankProcess> processes = new ArrayList<>();
    private final List<Reactor.Timer> timers = new ArrayList<>();
    private final CompletableFuture<Void> buried = new CompletableFuture<>();
    private final CompletableFuture<List<RankReport>> ended = new CompletableFuture<>();
    private CompletableFuture<?> reported = CompletableFuture.completedFuture(null);
    private @Nullable Failure lastReport;
    private Reactor.@Nullable Timer nextSample;
    private @Nullable Signal ending;
    private int running;
    private int fewestFences = Integer.MAX_VALUE;
    private long lingerEndNs;
    private boolean stopped;
    private boolean suspended;
    private boolean lingering;
    private boolean burying;
    private boolean hungUp;
    private boolean anyNeverJoined;

    /** Begins to start the ranks. */
    public LocalJob(RankHost host, Assignment assignment, LeaderLink leader) {
        this.host = host;
        this.assignment = assignment;
        this.leader = leader;
        reactor = host.reactor;
        List<Rank> ranks = new ArrayList<>();
        for (KeySpace space : assignment.spaces()) {
            ranks.addAll(space.ranks());
        }
        // No start-up archive can hold the lambda of Comparator.comparingInt.
        ranks.sort((one, other) -> Integer.compare(one.id(), other.id()));
        rankCount = ranks.size();
        descriptors = (long) DESCRIPTORS_PER_RANK * ranks.size();
        firstRank = ranks.get(0).id();
        monitor = new PmiMonitor(
                ranks, assignment.firstRank(), leader, failure -> reactor.execute(() -> reportOwn(failure)), this::log);
        spawning = new Spawning(host, ranks, this::adopt, failure -> reportOwn(failure.beforeStart()), this::advance);
        LabelledFiles files = new LabelledFiles(host, assignment, this::report);
        streams = new Streams(reactor, new Uplink(reactor, leader, assignment), files, this::advance);
        group = new ProcessGroup(host, assignment.id());
        reactor.execute(() -> {
            host.add(this);
            group.begin();
            spawning.begin(assignment, monitor, host.reserveDescriptors(descriptors));
            sampleMemoryAfter(FIRST_MEMORY_SAMPLE.plusMillis(SAMPLE_DELAY_PER_RANK_MS * ranks.size()));
        });
    }

    /** Completes when no more ranks will start, and the leader knows of any that could not. */
    public CompletableFuture<?> started() {
        return spawning.done.thenComposeAsync(done -> reported, reactor);
    }

    /** Completes when nothing of the ranks runs any more, and the leader knows of their failures. */
    public CompletableFuture<List<RankReport>> ended() {
        return ended;
    }

    /** Completes after {@link #ended}, when the leader has all the output, and knows of any failure in that. */
    public CompletableFuture<?> delivered() {
        return streams.delivered.thenComposeAsync(all -> reported, reactor);
    }

    public List<Duration> fenceTimes() {
        return monitor.fenceTimes();
    }

    /** Signals the ranks and their children. If the signal ends the job, KILL follows after the grace period. */
    public void signal(Signal signal, Duration grace) {
        reactor.execute(() -> deliver(signal, grace));
    }

    /** Stops or continues the ranks for the whole instance's sake, apart from any STOP of the job's own. */
    public CompletableFuture<?> suspend(boolean value) {
        return CompletableFuture.runAsync(
                () -> {
                    suspended = value;
                    signalStopOrContinue();
                },
                reactor);
    }

    /** Tells where each rank is. */
    public CompletableFuture<List<RankReport>> report() {
        return CompletableFuture.supplyAsync(this::describeRanks, reactor);
    }

    /** Says that the user wants the job over, so that an output file that is stuck is no longer waited for. */
    public void hurry() {
        reactor.execute(streams::hurry);
    }

    /** Writes to rank 0's input, or closes it if there are no bytes. The future holds whether it takes more. */
    public CompletableFuture<Boolean> input(Payload bytes) {
        CompletableFuture<Boolean> written = new CompletableFuture<>();
        reactor.execute(() -> {
            if (bytes.isEmpty()) {
                streams.input().end();
                written.complete(false);
            } else {
                streams.input().write(bytes, written);
            }
        });
        return written;
    }

    public void resizeTerminal(WindowSize size) {
        reactor.execute(() -> streams.input().resize(size));
    }

    /** Learns that a rank of another process has gone after so many fences. */
    public void departed(int rank, int fences) {
        monitor.departed(rank, fences);
    }

    /** Learns that a rank, here or elsewhere, has failed and that the others go on. */
    public void survive(int rank) {
        reactor.execute(() -> {
            if (ending == null && !burying) {
                survivors().exclude(rank);
                survivors().alert(processes);
            }
        });
    }

    /** Kills whatever still runs, drops unread output, and completes when nothing is left. Call it once. */
    public CompletableFuture<?> dispose() {
        signal(Signal.KILL, Duration.ZERO);
        CompletableFuture<Void> released = new CompletableFuture<>();
        host.after(buried, () -> {
            try {
                release();
            } finally {
                removeSegments().whenComplete((removed, noThread) -> released.complete(null));
            }
        });
        return released;
    }

    /** Stops serving the ranks, and waiting for their exits. For the reactor's thread. */
    void hangUp() {
        hungUp = true;
        for (RankProcess process : processes) {
            process.hangUp();
        }
    }

    /** Ends the job after a fault that may have lost any of its steps, so it waits for none. For the reactor's thread. */
    void abort(Throwable fault) {
        monitor.failed(firstRank, fault);
        reactor.execute(() -> {
            deliver(Signal.KILL, Duration.ZERO);
            streams.close();
            spawning.abandon();
            reactor.execute(this::bury);
        });
    }

    private List<RankReport> describeRanks() {
        Map<Integer, Integer> pids = new HashMap<>();
        boolean anyUsesSocket = false;
        for (RankProcess process : processes) {
            pids.put(process.rank.id(), process.pid);
            anyUsesSocket |= process.usesPmiSocket();
        }
        PmiOffer pmi = spawning.pmi();
        RankStatus.State alive = mustStop() ? RankStatus.State.STOPPED : RankStatus.State.RUNNING;
        return monitor.report(pids, alive, pmi != null && pmi.offersPmix() && !anyUsesSocket, group);
    }

    private void sampleMemoryAfter(Duration pause) {
        nextSample = reactor.schedule(pause, () -> {
            group.sampleMemory();
            Duration doubled = pause.multipliedBy(2);
            sampleMemoryAfter(doubled.compareTo(LONGEST_BETWEEN_SAMPLES) < 0 ? doubled : LONGEST_BETWEEN_SAMPLES);
        });
    }

    private void adopt(RankProcess process) {
        running++;
        processes.add(process);
        group.add(process.pid);
        streams.connect(assignment.firstRank() + process.rank.id(), process.ends);
        if (process.ends.terminal && !assignment.spec().input()) {
            streams.input().end();
        }
        process.serve(monitor, rankCount, status -> {
            PmiOffer pmi = spawning.pmi();
            if (pmi != null) {
                int rank = process.rank.id();
                pmi.afterLastWords(
                        rank, status.code() == 0 && monitor.isUsingPmi(rank), () -> exited(rank, status), reactor);
            }
        });
        if (ending != null) {
            ProcessGroup.signalLate(process.pid, ending);
        } else if (mustStop()) {
            ProcessGroup.signalLate(process.pid, Signal.STOP);
        }
    }

    private void exited(int rank, ExitStatus status) {
        boolean died = monitor.isUsingPmi(rank) && assignment.spec().keepGoing() && ending == null;
        monitor.exited(rank, status);
        if (died) {
            leader.tell(new RankNews.Died(leader.job, assignment.firstRank() + rank));
        }
        if (!died || !survivors().exclude(rank)) {
            depart(rank);
        }
        if (assignment.attributes().spawned() && !monitor.hasConnected(rank) && !anyNeverJoined) {
            anyNeverJoined = true;
            reported = CompletableFuture.allOf(
                            reported, leader.tell(new RankNews.NeverJoined(leader.job, assignment.firstRank() + rank)))
                    .handle((reply, error) -> true);
        }
        if (--running == 0) {
            // Behind the failures that this exit has just queued.
            reactor.execute(this::advance);
        }
    }

    private void depart(int rank) {
        int fences = monitor.fencesOf(rank);
        monitor.departed(rank, fences);
        if (fences < fewestFences) {
            fewestFences = fences;
            timers.add(reactor.schedule(
                    DEPARTURE_DELAY,
                    () -> leader.tell(new RankNews.Departed(leader.job, assignment.firstRank() + rank, fences))));
        }
    }

    private CompletableFuture<?> log(int rank, Payload text) {
        return CompletableFuture.completedFuture(text).thenComposeAsync(same -> streams.log(rank, text), reactor);
    }

    private Survivors survivors() {
        return new Survivors(host, assignment.spaces(), monitor);
    }

    /** Reports a failure that names a rank by its number in its own world. */
    private void reportOwn(Failure failure) {
        report(failure.withRank(assignment.firstRank() + failure.rank()));
    }

    /** The leader needs only the first failure, and the first that is fatal. */
    private void report(Failure failure) {
        if (ending == null && (lastReport == null || (failure.fatal() && !lastReport.fatal()))) {
            lastReport = failure;
            reported = leader.tell(new RankNews.Failed(leader.job, failure)).handle((reply, error) -> true);
        }
    }

    private void deliver(Signal signal, Duration grace) {
        if (signal == Signal.STOP || signal == Signal.CONT) {
            stopped = signal == Signal.STOP;
            signalStopOrContinue();
            return;
        }
        group.signal(signal);
        if (signal.endsJob() && ending != Signal.KILL && !burying) {
            ending = signal;
            spawning.stop();
            if (signal != Signal.KILL) {
                timers.add(reactor.schedule(grace, () -> deliver(Signal.KILL, Duration.ZERO)));
            } else {
                timers.add(reactor.schedule(KILL_PATIENCE, this::afterBurial));
            }
            advance();
        }
    }

    /** Ranks that are ending are left to it, or their grace period would pass while they are stopped. */
    private boolean mustStop() {
        return (stopped || suspended) && ending == null;
    }

    private void signalStopOrContinue() {
        group.signal(mustStop() ? Signal.STOP : Signal.CONT);
    }

    /** Ends the job here, if nothing is left to wait for. */
    private void advance() {
        if (!spawning.done.isDone() || (running > 0 && !hungUp) || burying) {
            return;
        }
        boolean first = !lingering;
        lingering = true;
        if (first || streams.anyPaused()) {
            lingerEndNs = System.nanoTime() + LINGER.toNanos();
        }
        if (!childrenMayGoOn()) {
            bury();
        } else if (first) {
            poll();
        }
    }

    private void bury() {
        if (!burying) {
            burying = true;
            hangUp();
            host.after(group.bury(), this::afterBurial);
            timers.add(reactor.schedule(KILL_PATIENCE, this::afterBurial));
        }
    }

    private void afterBurial() {
        bury();
        spawning.releaseCpus();
        if (buried.complete(null)) {
            // Behind the failures that are queued.
            reactor.execute(() -> host.after(reported, () -> ended.complete(describeRanks())));
            PmiOffer pmi = spawning.pmi();
            if (pmi == null) {
                streams.drain();
            } else {
                pmi.afterLastTexts(streams::drain, reactor);
            }
        }
    }

    private boolean childrenMayGoOn() {
        if (ending != null) {
            if (ending != Signal.KILL) {
                group.ifEmpty(this::bury);
            }
            return ending != Signal.KILL;
        }
        return streams.anyOpen() && System.nanoTime() - lingerEndNs < 0;
    }

    private void poll() {
        if (!burying) {
            reactor.schedule(LINGER_POLL, () -> {
                advance();
                poll();
            });
        }
    }

    private void release() {
        host.remove(this);
        if (nextSample != null) {
            nextSample.cancel();
        }
        for (Reactor.Timer timer : timers) {
            timer.cancel();
        }
        streams.close();
        PmiOffer pmi = spawning.pmi();
        if (pmi != null) {
            pmi.close();
        }
        host.reserveDescriptors(-descriptors);
    }

    private CompletableFuture<?> removeSegments() {
        return monitor.anyUnfinalized()
                ? host.blocking.run(
                        () -> MpichSegments.remove(assignment.spaces().get(0).pmiName()))
                : CompletableFuture.completedFuture(null);
    }
}
