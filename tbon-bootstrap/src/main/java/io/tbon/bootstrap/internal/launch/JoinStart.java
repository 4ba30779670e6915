package io.tbon.bootstrap.internal.launch;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Secret;
import io.tbon.StartProgress;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.control.ControlServer;
import io.tbon.bootstrap.internal.control.FixedSocket;
import io.tbon.bootstrap.internal.hosts.HostEntry;
import io.tbon.bootstrap.internal.net.ListedHosts;
import io.tbon.bootstrap.internal.plan.Allotment;
import io.tbon.bootstrap.internal.plan.LaunchSettings;
import io.tbon.bootstrap.internal.plan.LayoutRequest;
import io.tbon.bootstrap.internal.plan.Plan;
import io.tbon.bootstrap.internal.plan.Planner;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.job.StateDirectory;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One start of a process that launches no other, and finds the root by the host list. One thread runs it. */
public final class JoinStart {
    private static final Duration SAY_WHY_AFTER = Duration.ofSeconds(10);
    private static final int MOST_NAMED = 16;

    private final LaunchSettings settings;
    private final int rootPort;
    private final int quorum;
    private final Secret secret;
    private final Threads threads;
    private final StartDeadline deadline;
    private @Nullable Overlay overlay;
    private @Nullable StateDirectory state;

    /** Takes the settings for its own. The start's clock runs from here. */
    public JoinStart(LaunchSettings settings, Secret secret, Threads threads, CompletionStage<?> cancel) {
        this.settings = settings;
        rootPort = settings.tree.get(TreeSettings.PORTS).low();
        quorum = settings.tree.get(TreeSettings.QUORUM);
        this.secret = secret;
        this.threads = threads;
        deadline = new StartDeadline(settings.tree.get(TreeSettings.START_TIMEOUT), cancel, threads);
    }

    /** Returns when this process is in a running instance. A failure ends this process's part alone. */
    public InstanceStart.Started run(
            LayoutRequest request,
            @Nullable String ownName,
            boolean controlSocket,
            @Nullable Path socketPath,
            @Nullable Path statePath) {
        try {
            Allotment allotment = Planner.planForDaemons(request, settings);
            ListedHosts hosts = new ListedHosts(Objects.requireNonNull(request.hosts).list().stream()
                    .map(HostEntry::name)
                    .toList());
            int process = deadline.call("look the hosts up", () -> hosts.findOwn(ownName));
            Plan plan = allotment.plan();
            FixedSocket socket = !controlSocket
                    ? null
                    : socketPath == null
                            ? FixedSocket.of(plan.site(process).host(), rootPort)
                            : FixedSocket.at(socketPath);
            if (socket != null) {
                socket.checkUsable();
            }
            Path directory = statePath == null ? defaultState(plan, process) : statePath;
            state = StateDirectory.open(directory, process == 0, threads);
            settings.jobSettings = settings.jobSettings.state(state);
            InstanceProcess node =
                    new InstanceProcess(plan, process, Reports.atRoot(null), threads, Broker.NO_DEADLINE);
            node.closeAtEnd(state);
            join(node, plan, hosts, process);
            deadline.await(node.shareSlots(allotment));
            // Until now a client would have waited in vain.
            return new InstanceStart.Started(allotment, node, socket == null ? null : new ControlServer(socket));
        } catch (IOException | ExecutionException | TimeoutException | RuntimeException e) {
            throw giveUp(Causes.unwrap(e));
        }
    }

    private void join(InstanceProcess node, Plan plan, ListedHosts hosts, int process)
            throws ExecutionException, TimeoutException {
        List<InetAddress> addresses =
                deadline.call("look the hosts up", () -> hosts.ownAddresses(process, settings.iface));
        node.launchChildren();
        Overlay opened = node.open(addresses, secret);
        overlay = opened;
        if (process > 0) {
            opened.join(deadline.call("look the root up", () -> hosts.rootUri(rootPort)));
        }
        opened.brokers().get(0).schedule(SAY_WHY_AFTER, () -> {
            if (!opened.ready().isDone()) {
                warn("still waiting for " + awaited(plan, opened));
            }
        });
        if (!deadline.await(opened.ready())) {
            throw new TimeoutException(
                    "not in a running instance " + deadline.within() + ", for want of " + awaited(plan, opened));
        }
        BrokerSet rest = opened.membership().offline();
        if (process == 0 && quorum == 0 && !rest.isEmpty()) {
            warn("running without " + hostsOf(plan, rest) + ", which can join later");
        }
    }

    /** systemd gives a list with colons. Hosts may share a home directory, and the root's host and port tell instances apart. */
    private Path defaultState(Plan plan, int process) {
        String given = System.getenv().getOrDefault("STATE_DIRECTORY", "").split(":", -1)[0];
        return given.isEmpty()
                ? StateDirectory.home()
                        .resolve(plan.site(0).host() + "-" + rootPort)
                        .resolve(plan.site(process).host())
                : Path.of(given);
    }

    private String awaited(Plan plan, Overlay opened) {
        if (opened.process() == 0) {
            StartProgress progress = opened.progress();
            String missing = progress.notJoined().isEmpty()
                    ? "the services of " + hostsOf(plan, progress.notReady())
                    : hostsOf(plan, progress.notJoined());
            return quorum == 0 ? missing : "a quorum of " + quorum + " hosts, without " + missing;
        }
        return opened.joined().isDone()
                ? "the instance's quorum"
                : "the root, " + plan.site(0).host() + ", to admit "
                        + plan.site(opened.process()).host() + ": " + opened.obstacle();
    }

    /** Those beyond this daemon's own list have no names here. */
    private static String hostsOf(Plan plan, BrokerSet brokers) {
        BrokerSet leads = plan.placement()
                .leads(brokers.intersection(BrokerSet.range(0, plan.placement().size())));
        List<String> named = new ArrayList<>();
        for (int lead : leads) {
            if (named.size() < MOST_NAMED) {
                named.add(plan.site(plan.placement().processOf(lead)).host());
            }
        }
        String more = leads.size() > named.size() ? " and " + (leads.size() - named.size()) + " more" : "";
        return named.isEmpty() ? "brokers " + brokers : String.join(", ", named) + more;
    }

    private static void warn(String message) {
        System.getLogger("io.tbon.bootstrap").log(System.Logger.Level.WARNING, message);
    }

    private RuntimeException giveUp(Throwable cause) {
        if (overlay != null) {
            overlay.leave().exceptionally(failure -> null).join();
        }
        if (state != null) {
            state.close();
        }
        return InstanceStart.failure(cause, Causes.of(cause));
    }
}
