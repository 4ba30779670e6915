package io.tbon.bootstrap.internal.launch;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Secret;
import io.tbon.StartException;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.control.ControlServer;
import io.tbon.bootstrap.internal.hosts.BootMethod;
import io.tbon.bootstrap.internal.net.Iface;
import io.tbon.bootstrap.internal.net.Routes;
import io.tbon.bootstrap.internal.net.ThisHost;
import io.tbon.bootstrap.internal.plan.Allotment;
import io.tbon.bootstrap.internal.plan.LaunchSettings;
import io.tbon.bootstrap.internal.plan.LayoutRequest;
import io.tbon.bootstrap.internal.plan.Plan;
import io.tbon.bootstrap.internal.plan.Planner;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.internal.shared.settings.TreeSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One start in the caller's process, from the request to a ready tree or to nothing left. It holds the only deadline,
 * and says what was missing if that passes. One thread runs it.
 */
public final class InstanceStart {
    /** What a start leaves running; only a root or a host's daemon can have a control socket. */
    public record Started(
            Allotment allotment,
            InstanceProcess node,
            @Nullable ControlServer control) {}

    private final long requestedNs = System.nanoTime();
    private final String ownName = ThisHost.name();
    private final LaunchSettings settings;
    private final JavaCommand java;
    private final Reports reports;
    private final Threads threads;
    private final StartDeadline deadline;
    private final boolean controlSocket;
    private @Nullable InstanceProcess node;
    private @Nullable ControlServer control;

    /** Takes the settings for its own. The start's clock runs from here. */
    public InstanceStart(
            LaunchSettings settings,
            JavaCommand java,
            Reports reports,
            Threads threads,
            boolean controlSocket,
            CompletionStage<?> cancel) {
        this.controlSocket = controlSocket;
        this.settings = settings;
        this.java = java;
        this.reports = reports;
        this.threads = threads;
        deadline = new StartDeadline(settings.tree.get(TreeSettings.START_TIMEOUT), cancel, threads);
    }

    /** Returns when the tree is ready, with the phases in its timings. */
    public Started run(LayoutRequest request, Duration priorStartup) {
        try {
            Planner planner = new Planner(request, settings, ownName, ThisHost::hasAddressOf);
            Allotment allotment = request.boot == BootMethod.PMI
                    ? meetOthers(planner, priorStartup)
                    : launchOthers(planner, request, priorStartup);
            InstanceProcess opened = Objects.requireNonNull(node);
            awaitReady(allotment.plan(), opened);
            return new Started(allotment, opened, control);
        } catch (IOException | ExecutionException | TimeoutException | RuntimeException | Error e) {
            throw callOff(e);
        }
    }

    private Allotment launchOthers(Planner planner, LayoutRequest request, Duration priorStartup)
            throws IOException, ExecutionException, TimeoutException {
        boolean looksUp = request.hosts != null || Planner.mayBlock(System.getenv());
        Allotment allotment = looksUp
                ? deadline.call("look the hosts up", () -> planner.plan(System.getenv()))
                : planner.plan(System.getenv());
        Plan plan = allotment.plan();
        if (plan.processes() > 1) {
            settings.checkSetupsCanTravel();
        }
        String remote = firstRemoteHost(plan);
        List<InetAddress> addresses =
                remote == null ? rootAddresses(null) : deadline.call("look up " + remote, () -> rootAddresses(remote));
        node = begin(plan, 0, priorStartup);
        boolean hasOthers = plan.processes() > 1 || settings.elastic;
        if (hasOthers) {
            settings.daemonArguments = java.arguments();
            settings.properties = java.properties();
        }
        node.launchChildren();
        CompletableFuture<@Nullable ControlServer> socket =
                controlSocket ? openControlAside() : CompletableFuture.completedFuture(null);
        try {
            node.open(addresses, hasOthers ? Secret.random() : null);
        } finally {
            control = socket.join();
        }
        return allotment;
    }

    /** T_ALLOC ends here, and T_URI goes on from what the caller had spent. */
    private InstanceProcess begin(Plan plan, int process, Duration priorStartup) {
        InstanceProcess begun = new InstanceProcess(plan, process, reports, threads, Broker.NO_DEADLINE);
        begun.countBefore(Duration.ofNanos(System.nanoTime() - requestedNs), priorStartup);
        return begun;
    }

    /** A cold JVM takes a fifth as long over this socket as over the overlay, so the two open side by side. */
    private CompletableFuture<@Nullable ControlServer> openControlAside() {
        return threads.<@Nullable ControlServer>call("tbon-control-open", () -> new ControlServer(ownName));
    }

    private Allotment meetOthers(Planner planner, Duration priorStartup)
            throws IOException, ExecutionException, TimeoutException {
        KeyExchange.warmUp(threads);
        Rendezvous others = deadline.call("reach the outer launcher", () -> Rendezvous.connect(System.getenv()));
        Allotment allotment = planner.planUnderLauncher(others.size());
        String remote = deadline.call("meet the launcher's other processes", () -> others.otherHost(ownName));
        node = begin(allotment.plan(), others.rank(), priorStartup);
        node.launchChildren();
        if (others.rank() == 0) {
            lead(node, others, remote);
        } else {
            follow(node, others);
        }
        return allotment;
    }

    private void lead(InstanceProcess root, Rendezvous others, @Nullable String remote)
            throws IOException, ExecutionException, TimeoutException {
        boolean offered = false;
        Overlay overlay;
        try {
            List<InetAddress> addresses = rootAddresses(remote);
            control = controlSocket ? new ControlServer(ownName) : null;
            Secret secret = Secret.random();
            others.offer(secret, addresses);
            offered = true;
            overlay = root.open(addresses, secret);
        } catch (IOException | RuntimeException e) {
            others.withdraw(offered, Causes.of(e));
            throw e;
        }
        // A process that is alone opens no UDP, and has nobody to tell.
        URI uri = others.size() == 1 ? URI.create("") : overlay.uri();
        deadline.call("hear from the launcher's other processes", () -> {
            others.offer(uri);
            return uri;
        });
    }

    private void follow(InstanceProcess member, Rendezvous others)
            throws IOException, ExecutionException, TimeoutException {
        deadline.yieldToRoot();
        Orders orders = deadline.call("hear from the root", others::orders);
        Overlay overlay;
        try {
            overlay = member.open(member.addressesTowards(orders), orders.secret());
        } catch (IOException | RuntimeException e) {
            String reason = ownName + ": " + Causes.of(e);
            reports.failed(reason);
            deadline.call("tell the root that " + reason, () -> {
                others.decline(reason);
                return reason;
            });
            throw e;
        }
        overlay.join(deadline.call("hear from the root", others::rootUri));
    }

    /** The root listens on loopback unless some process is on another host, and then first on the route to that. */
    private List<InetAddress> rootAddresses(@Nullable String remoteHost) throws IOException {
        try {
            if (!settings.iface.isEmpty()) {
                return List.of(new Iface(settings.iface).address(null));
            }
            return Routes.withOthers(
                    remoteHost == null ? InetAddress.getLoopbackAddress() : Routes.towards(remoteHost));
        } catch (IOException e) {
            throw new IOException(ownName + ": " + e.getMessage(), e);
        }
    }

    private void awaitReady(Plan plan, InstanceProcess opened)
            throws IOException, ExecutionException, TimeoutException {
        Overlay overlay = opened.overlay();
        if (deadline.await(CompletableFuture.anyOf(overlay.ready(), reports.failure()))) {
            if (reports.failure().isDone()) {
                throw new IOException(reports.failure().join());
            }
        } else if (overlay.process() == 0) {
            StartException late = new Diagnosis(plan, reports, overlay.progress(), overlay::uri, deadline.within())
                    .explain(opened::lastWordsOf);
            reports.failed(Causes.of(late));
            throw late;
        } else {
            throw new TimeoutException(ownName + ": the root did not say that the instance was ready "
                    + deadline.within() + "; UDP between them may be blocked");
        }
    }

    private RuntimeException callOff(Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        String own = node == null || cause instanceof IOException ? Causes.of(cause) : node.explain(failure);
        String reason = cause instanceof TimeoutException
                ? Causes.of(cause)
                : reports.failure().getNow(own);
        boolean interrupted = Thread.interrupted();
        if (control != null) {
            control.close();
        }
        if (node != null) {
            node.callOff(reason);
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return failure(cause, reason);
    }

    /** Returns what a start that has failed throws. */
    static RuntimeException failure(Throwable cause, String reason) {
        if (cause instanceof CancellationException || cause instanceof IllegalArgumentException) {
            return (RuntimeException) cause;
        }
        StartException failed =
                new StartException(reason, cause instanceof StartException known ? known.brokers() : BrokerSet.EMPTY);
        failed.initCause(cause);
        return failed;
    }

    private static @Nullable String firstRemoteHost(Plan plan) {
        for (int process = 1; process < plan.processes(); process++) {
            if (!plan.onOneMachine(0, process)) {
                return plan.site(process).host();
            }
        }
        return null;
    }
}
