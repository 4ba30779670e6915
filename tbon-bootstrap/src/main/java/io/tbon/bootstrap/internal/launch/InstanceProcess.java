package io.tbon.bootstrap.internal.launch;

import io.tbon.BrokerSet;
import io.tbon.Membership;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Payload;
import io.tbon.Secret;
import io.tbon.Service;
import io.tbon.ShutdownException;
import io.tbon.StartException;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.net.Iface;
import io.tbon.bootstrap.internal.net.Routes;
import io.tbon.bootstrap.internal.net.ThisHost;
import io.tbon.bootstrap.internal.plan.Allotment;
import io.tbon.bootstrap.internal.plan.LaunchSettings;
import io.tbon.bootstrap.internal.plan.Plan;
import io.tbon.bootstrap.internal.plan.Site;
import io.tbon.bootstrap.internal.plan.SlotCounts;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.bootstrap.internal.shared.ClientTopics;
import io.tbon.internal.shared.settings.Setting;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.jni.NativePath;
import io.tbon.job.JobSettings;
import io.tbon.job.Jobs;
import io.tbon.job.StateDirectory;
import io.tbon.pmi.PmixServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One process's part of an instance, the same at the root and in a daemon: its overlay and the children that it
 * launches. During the start one thread at a time calls it, in the order of its methods.
 */
public final class InstanceProcess {
    private static final long ORPHAN_CHECK_NS = 2_000_000;

    private final int process;
    private final Reports reports;
    private final Threads threads;
    private final LaunchedChildren children;
    private final Duration startTimeout;
    private volatile Plan plan;
    private volatile boolean left;
    private Duration alloc = Duration.ZERO;
    private long uriBeganNs = System.nanoTime();
    private @Nullable Overlay overlay;
    private @Nullable Jobs jobs;
    private @Nullable StateDirectory state;
    private List<InetAddress> listening = List.of();

    InstanceProcess(Plan plan, int process, Reports reports, Threads threads, Duration startTimeout) {
        this.startTimeout = startTimeout;
        this.plan = plan;
        this.process = process;
        this.reports = reports;
        this.threads = threads;
        children = new LaunchedChildren(plan.settings(), reports, threads);
        if (plan.settings().tree.get(TreeSettings.QUORUM) > 0) {
            reports.tolerateOthers();
        }
    }

    /** Gives the overlay's timings what was spent on T_ALLOC and T_URI before this process was made. */
    void countBefore(Duration allocSpent, Duration uriSpent) {
        alloc = allocSpent;
        uriBeganNs -= uriSpent.toNanos();
    }

    void closeAtEnd(StateDirectory directory) {
        state = directory;
    }

    /** Where to listen: on the interface that was asked for, or else first on the route to the launcher. */
    List<InetAddress> addressesTowards(Orders orders) throws IOException {
        String iface = plan.settings().iface;
        if (!iface.isEmpty()) {
            return List.of(new Iface(iface).address(orders.launcher().get(0)));
        }

        return Routes.withOthers(Routes.towards(orders.launcherHost(), orders.launcher()));
    }

    /** Comes before {@link #open}, so that the children's JVMs start while this one starts Aeron. */
    void launchChildren() {
        children.start(Launch.of(plan, process));
        if (!children.isEmpty()) {
            children.sendEach(launch -> plan.encodeFor(launch.processes()));
        }
        if (plan.settings().warmUpForJobs) {
            Jobs.warmUp(threads);
        }
        PmixServer.removeLeftovers();
    }

    /** Starts this process's brokers. The root also tells its children where to join. */
    Overlay open(List<InetAddress> addresses, @Nullable Secret secret) {
        listening = addresses;
        OverlayBuilder builder = describe().listenOn(addresses);
        if (secret != null) {
            builder.secret(secret);
            children.sendEach(launch -> new Orders(
                            launch.processes().get(0),
                            secret,
                            plan.site(process).host(),
                            addresses)
                    .encode());
        }
        jobs = Jobs.install(builder, withSlots(plan.settings().jobSettings).leaveBy(dismissed -> leave()));
        Objects.requireNonNull(plan.settings().setUp).accept(builder);
        Overlay opened = builder.spentBefore(alloc, Duration.ofNanos(System.nanoTime() - uriBeganNs))
                .open();
        overlay = opened;
        if (!children.isEmpty()) {
            if (process == 0) {
                passOn(opened.uri());
            }
            opened.ready().thenRun(this::releaseChildren);
        }
        return opened;
    }

    /** Tells the children the root's URI, by which every process joins, since its launcher need not be an ancestor. */
    void passOn(URI root) {
        children.sendEach(launch -> Payload.of(root.toString()));
    }

    /** This process's brokers, once they have been opened. */
    public Overlay overlay() {
        return Objects.requireNonNull(overlay);
    }

    /** The job service of those brokers. */
    public Jobs jobs() {
        return Objects.requireNonNull(jobs);
    }

    /** Leaves the instance in order, and lets the processes that this one launched go on. Any thread may call it. */
    public CompletableFuture<Void> leave() {
        left = true;
        return overlay().leave();
    }

    /** The slots of the longest host list that any process has brought. Any thread may ask. */
    public SlotCounts sharedSlots() {
        return member().slots();
    }

    CompletableFuture<?> shareSlots(Allotment allotment) {
        return member().share(allotment.slotCounts());
    }

    /** At the root of a running instance, starts processes of a longer plan and tells them where to join. */
    Launched launchLate(Plan longer, Launch launch, Reports own) {
        plan = longer.processes() > plan.processes() ? longer : plan;
        Launched child = children.startLate(launch, own);
        child.feed().send(longer.encodeFor(launch.processes()));
        child.feed()
                .send(new Orders(
                                launch.processes().get(0),
                                overlay().secret(),
                                plan.site(process).host(),
                                listening)
                        .encode());
        child.feed().send(Payload.of(overlay().uri().toString()));
        return child;
    }

    Plan plan() {
        return plan;
    }

    InetAddress address() {
        return listening.get(0);
    }

    /** An instance that a rank has started has the slots of that rank's job. */
    private JobSettings withSlots(JobSettings settings) {
        String held = System.getenv("TBON_SLOTS");
        int given = plan.site(process).slots();
        if (given != 0) {
            return settings.slots(given == Site.NO_SLOTS ? 0 : given);
        }
        return held != null && held.matches("[1-9]\\d{0,8}") ? settings.slots(Integer.parseInt(held)) : settings;
    }

    private MemberService member() {
        return overlay().service(MemberService.NAME, MemberService.class).orElseThrow();
    }

    @Nullable
    String lastWordsOf(int child) {
        return children.lastWordsOf(child);
    }

    /** The cause of a failed start, with this process's name if it arose here; one from elsewhere has its own. */
    String explain(Throwable failure) {
        boolean cameThroughTree = failure instanceof ExecutionException
                && !(failure.getCause() instanceof StartException start
                        && start.brokers().equals(plan.placement().brokers(process))
                        && !Causes.of(start).contains(plan.site(process).host()));
        return cameThroughTree ? Causes.of(failure) : plan.nameOf(process) + ": " + Causes.of(failure);
    }

    /** Stops all that a failed start had begun, here and in every process that the tree or the pipes reach. */
    void callOff(String reason) {
        reports.failed(reason);
        reports.startIsOver();
        children.endInput();
        if (overlay != null) {
            // One that comes late must not take a running instance with it. In a start, the root hears through the
            // pipes.
            if (process == 0 || !plan.settings().elastic) {
                overlay.abort(reason);
            }
            overlay.close();
        }
        children.awaitEnd(
                System.nanoTime()
                        + plan.settings()
                                .tree
                                .get(TreeSettings.SHUTDOWN_TIMEOUT)
                                .toNanos(),
                child -> false);
    }

    /**
     * Waits for the overlay to close, and then deals with the children. Where the instance has ended, they end too. A
     * daemon that leaves a living instance lets them go on, for the tree to adopt.
     *
     * @return why the overlay closed, or null after an orderly shutdown
     */
    public @Nullable Throwable awaitEnd() {
        Throwable failure = null;
        try {
            overlay().closed().join();
        } catch (CompletionException e) {
            failure = e.getCause();
        }
        if (state != null) {
            state.close();
        }
        children.endInput();
        if (process > 0 && (left || (failure != null && !(failure instanceof ShutdownException)))) {
            children.letGo();
        } else if (!children.isEmpty()) {
            BrokerSet silent = failure instanceof ShutdownException late ? late.brokers() : BrokerSet.EMPTY;
            Membership members = overlay().membership();
            BrokerSet unknown = BrokerSet.range(0, plan.placement().size()).minus(members.all());
            BrokerSet gone =
                    members.lost().union(members.offline()).union(unknown).union(silent);
            long deadlineNs = System.nanoTime()
                    + plan.settings().tree.get(TreeSettings.SHUTDOWN_TIMEOUT).toNanos();
            children.awaitEnd(
                    deadlineNs,
                    child -> plan.placement().brokers(child).minus(gone).isEmpty());
            if (process == 0 && !gone.isEmpty()) {
                awaitOrphans(gone, deadlineNs);
            }
        }
        return failure;
    }

    /** No launcher waits for a process whose own was lost, but on this machine its id tells when it has ended. */
    private void awaitOrphans(BrokerSet gone, long deadlineNs) {
        for (int other = 1; other < plan.processes(); other++) {
            int broker = plan.placement().brokers(other).first();
            if (plan.onOneMachine(0, other) && !gone.contains(broker)) {
                long pid = overlay().membership().member(broker).pid();
                while (ThisHost.runs(pid) && deadlineNs - System.nanoTime() > 0) {
                    LockSupport.parkNanos(ORPHAN_CHECK_NS);
                }
            }
        }
    }

    private void releaseChildren() {
        reports.startIsOver();
        children.release();
    }

    private OverlayBuilder describe() {
        LaunchSettings settings = plan.settings();
        Service ping = request -> request.reply(Payload.EMPTY);
        OverlayBuilder builder = Overlay.builder()
                .topology(plan.topology())
                .placement(plan.placement())
                .process(process)
                .hostName(plan.site(process).host())
                .threadFactory(work -> threads.newThread("tbon", work))
                .fastPath(new NativePath())
                .service(ClientTopics.PING, broker -> ping);
        TreeSettings tree = settings.tree;
        for (Setting<?> setting : TreeSettings.OPTIONS) {
            String value = tree.given().get(setting.name());
            // A quorum would make a process on its own elastic, and so open a socket.
            if (value != null && (settings.elastic || !setting.equals(TreeSettings.QUORUM))) {
                builder.option(setting.name(), value);
            }
        }
        if (settings.elastic) {
            builder.elastic().processService(MemberService.NAME, MemberService::new);
        }
        if (tree.has(TreeSettings.AWAIT_ROOT)) {
            builder.awaitRoot(tree.get(TreeSettings.AWAIT_ROOT));
            if (!tree.has(TreeSettings.QUORUM)) {
                builder.quorum(1).waitForAll(tree.get(TreeSettings.LOST_AFTER));
            }
        }
        return builder.startTimeout(startTimeout);
    }
}
