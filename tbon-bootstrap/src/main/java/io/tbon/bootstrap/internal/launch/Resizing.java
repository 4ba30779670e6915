package io.tbon.bootstrap.internal.launch;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Overlay;
import io.tbon.Subscription;
import io.tbon.TbonException;
import io.tbon.bootstrap.internal.hosts.BootMethod;
import io.tbon.bootstrap.internal.hosts.HostRoster;
import io.tbon.bootstrap.internal.plan.Allotment;
import io.tbon.bootstrap.internal.plan.Extension;
import io.tbon.bootstrap.internal.plan.Plan;
import io.tbon.bootstrap.internal.plan.Shape;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.internal.shared.settings.TreeSettings;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Adds hosts to a running instance. Its calls block, on any thread but the loop's. */
public final class Resizing {
    /** How many logins are under way at once. */
    private static final int WAVE = 32;

    private static final String STOPPED = "the instance stopped meanwhile";

    private final InstanceProcess node;
    private final Overlay overlay;
    private final Broker from;

    public Resizing(InstanceProcess node) {
        this.node = node;
        overlay = node.overlay();
        from = overlay.brokers().get(0);
        checkElastic(node);
    }

    /** Throws {@link IllegalArgumentException} if the instance can neither grow nor shrink. */
    public static void checkElastic(InstanceProcess node) {
        if (!node.plan().settings().elastic) {
            throw new IllegalArgumentException("this instance keeps the hosts that it started with; one that is to"
                    + " grow or shrink is elastic, and has a host list");
        }
    }

    /**
     * Starts the processes of these hosts that are not running. One host's failure does not stop the others. Only one call
     * may be under way.
     *
     * @param failures gets a line for each host that did not join
     * @return the allotment from now on
     */
    public Allotment grow(Allotment before, Shape shape, HostRoster hosts, List<String> failures) {
        if (before.plan().settings().boot == BootMethod.PMI) {
            throw new IllegalArgumentException("this instance's processes are started from outside; for a daemon, run"
                    + " tbon daemon on the new host, with that host at the end of the list");
        }
        before.plan().settings().checkSetupsCanTravel();
        Extension extension = new Extension(before, hosts);
        Allotment after = extension.allotment(shape);
        Plan plan = after.plan();
        BrokerSet living = overlay.membership().living();
        List<Integer> wanted = extension.processes().stream()
                .filter(process ->
                        !living.contains(plan.placement().brokers(process).first()))
                .toList();
        checkReachable(plan, wanted, node.address());
        for (int first = 0; first < wanted.size(); first += WAVE) {
            startWave(plan, wanted.subList(first, Math.min(wanted.size(), first + WAVE)), failures);
        }
        // A name that was mistyped must not keep a place in the tree.
        return overlay.placement().processes() > before.plan().processes() ? after : before;
    }

    private void startWave(Plan plan, List<Integer> processes, List<String> failures) {
        long deadlineNs = System.nanoTime()
                + plan.settings().tree.get(TreeSettings.START_TIMEOUT).toNanos();
        Map<Launched, CompletableFuture<?>> outcomes = new LinkedHashMap<>();
        List<CompletableFuture<?>> watches = new ArrayList<>();
        for (Launch launch : Launch.of(plan, 0, processes)) {
            CompletableFuture<?>[] running = launch.processes().stream()
                    .map(process ->
                            awaitRunning(plan.placement().brokers(process).first()))
                    .toArray(CompletableFuture<?>[]::new);
            watches.addAll(List.of(running));
            Reports reports = Reports.atRoot(null);
            outcomes.put(
                    node.launchLate(plan, launch, reports),
                    CompletableFuture.anyOf(
                            CompletableFuture.allOf(running).thenRun(reports::startIsOver), reports.failure()));
        }
        outcomes.forEach((child, outcome) -> {
            String failure = await(child, outcome, deadlineNs);
            if (failure.isEmpty()) {
                child.feed().release();
            } else {
                failures.add(failure);
                child.terminate();
            }
            child.feed().end();
        });
        watches.forEach(watch -> watch.cancel(false));
    }

    /** Returns why the child's processes do not run, or an empty string. */
    private static String await(Launched child, CompletableFuture<?> outcome, long deadlineNs) {
        String where = child.launch().where();
        try {
            return outcome.get(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS) instanceof String why ? why : "";
        } catch (TimeoutException e) {
            return where
                    + (child.hasDaemon() ? ": did not join in time; UDP may be blocked" : ": did not start in time");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return where + ": the wait for it was interrupted";
        } catch (ExecutionException e) {
            return where + ": " + Causes.of(e);
        }
    }

    /** The future fails if this process's overlay closes first. */
    private CompletableFuture<Void> awaitRunning(int broker) {
        CompletableFuture<Void> reached = new CompletableFuture<>();
        Subscription watch = overlay.membership().listen(member -> {
            if (member.broker() == broker && member.state() == BrokerState.RUNNING) {
                reached.complete(null);
            }
        });
        reached.whenComplete((none, error) -> watch.close());
        from.execute(() -> {
            if (overlay.membership().all().contains(broker)
                    && overlay.membership().member(broker).state() == BrokerState.RUNNING) {
                reached.complete(null);
            }
        });
        CompletableFuture.anyOf(reached, overlay.closed())
                .whenComplete((either, error) -> reached.completeExceptionally(new TbonException(STOPPED)));
        return reached;
    }

    private static void checkReachable(Plan plan, List<Integer> processes, InetAddress root) {
        for (int process : processes) {
            if (root.isLoopbackAddress() && !plan.onOneMachine(0, process)) {
                throw new IllegalArgumentException(plan.site(process).host() + " cannot reach an instance that"
                        + " listens on loopback; start it with another host, or with an interface (--iface)");
            }
        }
    }
}
