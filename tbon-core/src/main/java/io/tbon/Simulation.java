package io.tbon;

import io.tbon.internal.loop.Timers;
import io.tbon.internal.simulated.SimulatedCluster;
import io.tbon.internal.wire.Agrona;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Runs every process of a tree, with its real brokers and services, on a virtual clock and network. The same seed and
 * the same calls give the same run. Code takes no virtual time: only delays, timers and the {@link LinkModel} do.
 *
 * <p>One thread makes all calls, and is the loop thread of every overlay, so it runs the simulation instead of waiting
 * for a future. Between processes, payloads cross the real wire format as bytes.
 */
public final class Simulation {
    private final SimulatedCluster cluster;

    private Simulation(SimulatedCluster cluster) {
        this.cluster = cluster;
    }

    /** Opens and joins all the processes that the builder describes. Nothing happens until the simulation runs. */
    public static Simulation of(OverlayBuilder tree, long seed) {
        Agrona.check();
        return new Simulation(new SimulatedCluster(tree.settings(), seed));
    }

    /**
     * Starts a process of an {@link OverlayBuilder#elastic elastic} tree, which joins through the root: either in place
     * of an earlier one, which may be the root's, or as part of a larger tree. If the earlier one still runs, it is
     * killed first.
     */
    public Overlay open(OverlayBuilder tree, int process) {
        return cluster.open(tree.settings(), process);
    }

    /** The latest overlay of each process, in order. Their hosts are named {@code sim0}, {@code sim1} and so on. */
    public List<Overlay> overlays() {
        return cluster.overlays();
    }

    /** Any broker of the tree. */
    public Broker broker(int id) {
        return overlays().get(cluster.placement().processOf(id)).broker(id);
    }

    /** The virtual time, from 0. */
    public long nanoTime() {
        return cluster.nowNs();
    }

    /** Gives each message between processes a random delay in this range. The default is none. */
    public Simulation delay(Duration least, Duration most) {
        cluster.network().delay(least.toNanos(), most.toNanos());
        return this;
    }

    /**
     * Loses this share of transmissions. As on Aeron, a lost message is sent again and holds up those behind it. A lost
     * heartbeat is not sent again.
     */
    public Simulation loss(double probability) {
        cluster.network().loss(probability);
        return this;
    }

    /** Kills a process, with what it was sending. Those who then send to it hear so at once, as by ICMP. */
    public void crash(int process) {
        cluster.crash(process, true);
    }

    /** Kills a process with its host, so that the others hear nothing. */
    public void powerOff(int process) {
        cluster.crash(process, false);
    }

    /** Pauses a process, as SIGSTOP does. */
    public void stall(int process, Duration duration) {
        cluster.stall(process, Timers.nanos(duration));
    }

    /** Cuts these processes off from all the others for a while. */
    public void partition(Duration duration, int... processes) {
        cluster.network().partition(BrokerSet.of(processes), Timers.nanos(duration));
    }

    /** Drops all that one process sends to another for a while. The other direction still works, unless it is cut too. */
    public void cut(int from, int to, Duration duration) {
        cluster.network().cut(from, to, Timers.nanos(duration), false);
    }

    /** Runs the action after a virtual delay, outside every process. */
    public void schedule(Duration delay, Runnable action) {
        cluster.schedule(Timers.nanos(delay), action);
    }

    SimulatedCluster cluster() {
        return cluster;
    }

    /** Runs for this much virtual time. */
    public void runFor(Duration duration) {
        cluster.runUntil(() -> false, Timers.nanos(duration));
    }

    /** Runs until the condition, tested after each step, holds, and says whether it did within the virtual limit. */
    public boolean runUntil(BooleanSupplier condition, Duration limit) {
        return cluster.runUntil(condition, Timers.nanos(limit));
    }

    /** Runs until the future is done and joins it, or throws {@link DeadlineException} at the virtual limit. */
    public <T> T await(CompletableFuture<T> future, Duration limit) {
        if (!runUntil(future::isDone, limit)) {
            throw new DeadlineException("not done after " + limit + " of virtual time");
        }
        return future.join();
    }
}
