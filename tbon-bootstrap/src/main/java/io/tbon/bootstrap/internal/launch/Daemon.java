package io.tbon.bootstrap.internal.launch;

import io.tbon.Heap;
import io.tbon.Overlay;
import io.tbon.OverlayBuilder;
import io.tbon.Threads;
import io.tbon.bootstrap.internal.plan.LaunchSettings;
import io.tbon.bootstrap.internal.plan.Plan;
import io.tbon.bootstrap.internal.shared.Causes;
import io.tbon.internal.shared.settings.TreeSettings;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;

/** The life of a process that an instance has launched. Its standard input, or a {@link CallBack}, carries a {@link Handover}. */
public final class Daemon {
    private static final int FAILED = 125;

    private final Plan plan;
    private final Orders orders;
    private final Handover handover;
    private final Reports reports;
    private final CompletableFuture<URI> root = new CompletableFuture<>();
    private final InstanceProcess node;
    private final String name;
    private volatile boolean ready;

    private Daemon(Handover handover, PrintStream toLauncher) throws IOException {
        this.handover = handover;
        reports = Reports.toLauncher(toLauncher::println);
        plan = Plan.read(handover.read());
        plan.settings().properties.forEach(System::setProperty);
        orders = Orders.read(handover);
        // The root calls a late start off through the pipes. This is for a root whose host has died.
        Duration lastResort =
                plan.settings().tree.get(TreeSettings.START_TIMEOUT).plus(StartDeadline.GRACE);
        node = new InstanceProcess(plan, orders.process(), reports, Threads.DEFAULT, lastResort);
        name = plan.nameOf(orders.process());
    }

    /** Serves the instance, with what makes the set-ups that the plan names, and then ends the JVM. */
    public static void serve(Function<List<List<String>>, Consumer<OverlayBuilder>> setups) {
        Thread.setDefaultUncaughtExceptionHandler(Daemon::halt);
        Heap.watch(Threads.DEFAULT);
        int status = FAILED;
        try {
            Daemon daemon = connect();
            LaunchSettings settings = daemon.plan.settings();
            settings.setUp = setups.apply(settings.setups);
            status = daemon.run();
        } catch (IOException e) {
            System.err.println(e.getMessage());
        }
        System.exit(status);
    }

    private static Daemon connect() throws IOException {
        String how = System.clearProperty(Handover.PROPERTY);
        if (how == null) {
            return new Daemon(new Handover(System.in), System.err);
        }
        KeyExchange.warmUp(Threads.DEFAULT);
        if (how.equals(Handover.ENCRYPTED)) {
            String node = System.getenv().getOrDefault("SLURMD_NODENAME", "");
            return new Daemon(Handover.encrypted(System.in, System.err::println, node), System.err);
        }
        CallBack.Connection root = CallBack.parse(how).call();
        return new Daemon(root.handover(), root.reports());
    }

    /** The last resort, for a thread whose failure nothing else has dealt with. The watchdog then kills the ranks. */
    private static void halt(Thread thread, Throwable failure) {
        try {
            System.err.println(Threads.explain(failure));
        } finally {
            Runtime.getRuntime().halt(FAILED);
        }
    }

    private int run() {
        if (plan.settings().debug) {
            LineLog.enable();
        }
        reports.running(orders.process());
        try {
            start();
        } catch (IOException | RuntimeException | ExecutionException | InterruptedException | Error e) {
            node.callOff(reports.failure().getNow(node.explain(e)));
            return FAILED;
        }
        takeSignals();
        note("ready, as process " + ProcessHandle.current().pid());
        Throwable failure = node.awaitEnd();
        note(failure == null ? "stopped" : "left the tree: " + Causes.of(failure));
        return failure == null ? 0 : FAILED;
    }

    /**
     * Slurm warns a job with the first of these, and sends them to its ranks too, so they must not end this JVM. The
     * others would dump its core, so they make it exit in order, as the JVM has HUP do unless the caller ignores that. The
     * class is reached by name since javac warns of it, and a runtime may lack it.
     */
    private void takeSignals() {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Method handle = signal.getMethod("handle", signal, handler);
            Constructor<?> named = signal.getConstructor(String.class);
            Object ignore = handler.getField("SIG_IGN").get(null);
            for (String which : new String[] {"USR1", "USR2", "ALRM", "XCPU"}) {
                handle.invoke(null, named.newInstance(which), ignore);
            }
            Object hangUp = handle.invoke(null, named.newInstance("HUP"), ignore);
            handle.invoke(null, named.newInstance("HUP"), hangUp);
            Object exit = hangUp.equals(ignore) ? exiting(signal, handler) : hangUp;
            for (String which : new String[] {"ABRT", "TRAP", "SYS"}) {
                handle.invoke(null, named.newInstance(which), exit);
            }
        } catch (ReflectiveOperationException e) {
            note("cannot handle signals: " + e);
        }
    }

    /** Does what the JVM's handler of HUP does, which nohup takes away. Making a class costs too much to do so at every start. */
    private static Object exiting(Class<?> signal, Class<?> handler) {
        return Proxy.newProxyInstance(
                Daemon.class.getClassLoader(), new Class<?>[] {handler}, (self, method, caught) -> {
                    System.exit(128 + (int) signal.getMethod("getNumber").invoke(caught[0]));
                    return null;
                });
    }

    private void start() throws IOException, ExecutionException, InterruptedException {
        Threads.DEFAULT
                .onFailure(failure -> reports.failed(name + ": " + Threads.explain(failure)))
                .start("tbon-handover", this::readHandover);
        node.launchChildren();
        Overlay overlay = node.open(node.addressesTowards(orders), orders.secret());
        // At TERM, as from scancel, leaving in order kills this host's ranks and removes Aeron's files.
        Runtime.getRuntime().addShutdownHook(Threads.DEFAULT.newThread("tbon-leave", this::leave));
        overlay.ready().thenRun(() -> ready = true);
        CompletableFuture.anyOf(root, reports.failure(), overlay.ready()).get();
        if (!reports.failure().isDone()) {
            node.passOn(root.get());
            note("listens at " + overlay.uri() + " and joins " + root.get());
            overlay.join(root.get());
        }
        // If the start times out, the root can then tell a process that UDP kept out from one with a slow service.
        overlay.joined().thenRun(() -> reports.joined(orders.process()));
        if (CompletableFuture.anyOf(overlay.ready(), reports.failure()).get() instanceof String reason) {
            throw new IOException(reason);
        }
    }

    private void leave() {
        if (plan.settings().elastic) {
            node.leave().exceptionally(failure -> null).join();
        }
        node.overlay().close();
    }

    private void readHandover() {
        try {
            root.complete(URI.create(handover.read().rest().text()));
            handover.read();
        } catch (IOException e) {
            if (!ready) {
                reports.failed(name + ": its launcher went away during the start");
            }
        }
    }

    private void note(String event) {
        if (plan.settings().debug) {
            reports.log(name + ": " + event);
        }
    }
}
