package io.tbon.job.internal.ranks;

import io.tbon.Payload;
import io.tbon.job.JobResult;
import io.tbon.job.RankStatus;
import io.tbon.job.internal.environment.Inheritance;
import io.tbon.job.internal.posix.ExitStatus;
import io.tbon.pmi.PmiListener;
import io.tbon.pmi.Rank;
import io.tbon.pmi.SpawnRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Follows what this process's ranks do with PMI, and finds the failures in that and in their exits. Any thread may call
 * it.
 *
 * <p>Every rank enters every fence, so a rank that has gone after n of them leaves waiting whoever enters one more.
 */
final class PmiMonitor implements PmiListener {
    private static final int MAX_FENCE_TIMES = 10_000;
    private static final int MAX_UNSUPPORTED = 8;

    private final int[] ranks;
    private final int[] fences;
    private final boolean[] unfinalized;
    private final boolean[] connected;
    private final boolean[] inFence;
    private final int[] exitCodes;
    private final int firstRank;
    private final LeaderLink leader;
    private final Consumer<Failure> onFailure;
    private final BiFunction<Integer, Payload, CompletableFuture<?>> onText;
    private final List<Duration> fenceTimes = new ArrayList<>();
    private final Set<String> unsupported = new HashSet<>();
    private long fenceEnteredNs;
    private int mostFences;
    private int deserter;
    private int deserterFences = Integer.MAX_VALUE;
    private boolean desertionReported;

    /** The ranks are ascending, and the job's numbers for them are higher by {@code firstRank}. The callbacks must not block. */
    PmiMonitor(
            List<Rank> localRanks,
            int firstRank,
            LeaderLink leader,
            Consumer<Failure> onFailure,
            BiFunction<Integer, Payload, CompletableFuture<?>> onText) {
        this.onText = onText;
        this.firstRank = firstRank;
        this.leader = leader;
        this.onFailure = onFailure;
        ranks = new int[localRanks.size()];
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = localRanks.get(i).id();
        }
        fences = new int[ranks.length];
        unfinalized = new boolean[ranks.length];
        connected = new boolean[ranks.length];
        inFence = new boolean[ranks.length];
        exitCodes = new int[ranks.length];
        Arrays.fill(exitCodes, -1);
    }

    @Override
    public synchronized void initialized(int rank) {
        unfinalized[indexOf(rank)] = true;
        connected[indexOf(rank)] = true;
    }

    @Override
    public synchronized void finalized(int rank) {
        unfinalized[indexOf(rank)] = false;
    }

    @Override
    public synchronized void enteredFence(int rank) {
        inFence[indexOf(rank)] = true;
        mostFences = Math.max(mostFences, ++fences[indexOf(rank)]);
        if (rank == 0) {
            fenceEnteredNs = System.nanoTime();
        }
        checkDesertion();
    }

    @Override
    public synchronized void leftFence(int rank) {
        inFence[indexOf(rank)] = false;
        if (rank == 0) {
            recordFenceTime();
        }
    }

    @Override
    public void aborted(int rank, int exitCode, String message) {
        // A process can exit with only eight bits, and a failure must not come out as 0.
        int code = exitCode != 0 && (exitCode & 0xFF) == 0 ? 1 : exitCode & 0xFF;
        String what = "aborted the job with code " + exitCode + (message.isBlank() ? "" : ": " + message.strip());
        onFailure.accept(new Failure(rank, code, what, true));
    }

    @Override
    public void protocolError(int rank, String reason) {
        onFailure.accept(new Failure(rank, JobResult.PROTOCOL_ERROR, "broke the PMI protocol: " + reason, true));
    }

    @Override
    public void failed(int rank, Throwable cause) {
        onFailure.accept(new Failure(rank, JobResult.TBON_FAILED, "cannot be served: " + Limits.explain(cause), true));
    }

    @Override
    public CompletableFuture<String> spawn(int rank, SpawnRequest request) {
        List<SpawnRequest.App> apps = new ArrayList<>();
        for (SpawnRequest.App app : request.apps()) {
            // Open MPI passes on what it has set for itself too.
            List<Payload> variables = new ArrayList<>(app.variables());
            variables.removeIf(entry -> !Inheritance.passes(entry.text().split("=", 2)[0]));
            apps.add(new SpawnRequest.App(app.arguments(), app.ranks(), variables, app.info()));
        }
        return leader.tell(new RankNews.SpawnWanted(
                        leader.job, firstRank + rank, new SpawnRequest(apps, request.values())))
                .thenApply(Payload::text);
    }

    @Override
    public CompletableFuture<?> logged(int rank, Payload text) {
        return onText.apply(firstRank + rank, text);
    }

    @Override
    public synchronized void unsupported(int rank, String what) {
        if (unsupported.size() < MAX_UNSUPPORTED && unsupported.add(what)) {
            leader.tell(new RankNews.Unsupported(leader.job, what));
        }
    }

    /** Returns whether the rank has ever spoken PMI. */
    synchronized boolean hasConnected(int rank) {
        return connected[indexOf(rank)];
    }

    /** Returns whether the rank is running, and between its init and its finalize. */
    synchronized boolean isUsingPmi(int rank) {
        return unfinalized[indexOf(rank)] && exitCodes[indexOf(rank)] < 0;
    }

    /** Returns whether any rank has come to its init and not to its finalize. */
    synchronized boolean anyUnfinalized() {
        for (boolean open : unfinalized) {
            if (open) {
                return true;
            }
        }
        return false;
    }

    /** Judges a rank's exit. */
    synchronized void exited(int rank, ExitStatus status) {
        int index = indexOf(rank);
        exitCodes[index] = status.code();
        if (status.code() != 0) {
            onFailure.accept(new Failure(rank, status.code(), status.toString(), false));
        } else if (unfinalized[index]) {
            onFailure.accept(new Failure(rank, JobResult.PROTOCOL_ERROR, "exited without finalizing PMI", false));
        }
    }

    synchronized int fencesOf(int rank) {
        return fences[indexOf(rank)];
    }

    /** Learns that a rank, here or elsewhere, has gone after so many fences. */
    synchronized void departed(int rank, int fencesEntered) {
        if (fencesEntered < deserterFences) {
            deserter = rank;
            deserterFences = fencesEntered;
            checkDesertion();
        }
    }

    /** Describes every rank, given the pids of those that have started and the state of those that have not exited. */
    synchronized List<RankReport> report(
            Map<Integer, Integer> pids, RankStatus.State alive, boolean pmix, ProcessGroup group) {
        List<RankReport> reports = new ArrayList<>();
        for (int i = 0; i < ranks.length; i++) {
            int pid = pids.getOrDefault(ranks[i], 0);
            RankStatus.State state =
                    pid == 0 ? RankStatus.State.STARTING : exitCodes[i] < 0 ? alive : RankStatus.State.EXITED;
            RankReport.Progress progress = new RankReport.Progress(
                    connected[i], fences[i], inFence[i], pmix, pmix && connected[i] && ranks.length > 1);
            reports.add(new RankReport(firstRank + ranks[i], pid, state, exitCodes[i], progress, group.usageOf(pid)));
        }
        return reports;
    }

    synchronized List<Duration> fenceTimes() {
        return List.copyOf(fenceTimes);
    }

    private synchronized void recordFenceTime() {
        if (fenceTimes.size() < MAX_FENCE_TIMES) {
            fenceTimes.add(Duration.ofNanos(System.nanoTime() - fenceEnteredNs));
        }
    }

    private void checkDesertion() {
        if (mostFences > deserterFences && !desertionReported) {
            desertionReported = true;
            String what = "exited while other ranks wait for it in a PMI barrier";
            onFailure.accept(new Failure(deserter, JobResult.PROTOCOL_ERROR, what, true));
        }
    }

    private int indexOf(int rank) {
        return Arrays.binarySearch(ranks, rank);
    }
}
