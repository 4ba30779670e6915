package io.tbon.internal.live;

import io.tbon.BrokerSet;
import io.tbon.LimitException;
import io.tbon.Overlay;
import io.tbon.Secret;
import io.tbon.StartException;
import io.tbon.TbonException;
import io.tbon.Threads;
import io.tbon.Transport;
import io.tbon.internal.aeron.AeronCarrier;
import io.tbon.internal.aeron.UdpSettings;
import io.tbon.internal.control.Identity;
import io.tbon.internal.node.NodeOverlay;
import io.tbon.internal.node.Settings;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.internal.wire.Agrona;
import io.tbon.internal.wire.Traffic;
import io.tbon.internal.wire.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.CloseHelper;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/** An overlay on a real thread, clock and transport. */
public final class LiveOverlay extends NodeOverlay {
    private final TaskQueue tasks;
    private final EventLoop loop;
    private final String address;
    private final Threads threads;
    private final boolean drivenByCaller;
    private volatile @Nullable Thread thread;
    private @Nullable Secret secret;

    private LiveOverlay(
            Settings settings,
            LiveSettings live,
            Identity self,
            AeronCarrier carrier,
            TaskQueue tasks,
            Wire wire,
            Traffic traffic) {
        super(settings, self, tasks, wire, traffic);
        this.tasks = tasks;
        carrier.deliverTo(wire);
        loop = new EventLoop(this, tasks, wire, carrier, settings.linkModel() != null);
        address = carrier.address();
        threads = live.threads().onFailure(failure -> tasks.execute(() -> onFault(failure)));
        drivenByCaller = live.drivenByCaller();
    }

    /** Opens, joins if there is an ancestor to join, and waits until the instance is ready. */
    public static Overlay start(Settings settings, LiveSettings live, @Nullable URI ancestor) {
        if (live.drivenByCaller()) {
            throw new IllegalStateException("an overlay that the caller drives cannot be waited for; use open()");
        }
        if (ancestor != null && live.process() == 0) {
            throw new IllegalStateException("process 0 hosts the root, and joins nobody; set the builder's process");
        }
        Overlay overlay = open(settings, live, ancestor == null ? null : Contact.of(ancestor), Wire.VERSION);
        try {
            if (ancestor != null) {
                overlay.join(ancestor);
            }
            overlay.ready().join();
            return overlay;
        } catch (RuntimeException e) {
            overlay.close();
            throw e.getCause() instanceof TbonException cause ? cause : e;
        }
    }

    public static Overlay open(Settings settings, LiveSettings live) {
        return open(settings, live, null, Wire.VERSION);
    }

    static Overlay open(Settings settings, LiveSettings live, @Nullable Contact contact, int wireVersion) {
        long openedNs = System.nanoTime();
        check(settings, live);
        BrokerSet local = settings.placement().brokers(live.process());
        Traffic traffic = new Traffic(settings.topology(), local);
        AeronCarrier carrier = null;
        try {
            String host = live.hostName() != null ? live.hostName() : OperatingSystem.hostName();
            int neighbours = settings.neighbours(live.process());
            Ceilings.check(settings, live, neighbours);
            UdpSettings udp = udpSettings(settings, live, contact, neighbours);
            carrier = new AeronCarrier(
                    local.size() > 1 && settings.tree().get(TreeSettings.TRANSPORT) == Transport.IPC,
                    udp,
                    traffic,
                    live.threads());
            Wire wire = new Wire(live.process(), wireVersion, carrier, traffic);
            // A life need not be secret, only unlike any other of this process.
            long life = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE / 2);
            Identity self = new Identity(
                    live.process(),
                    life,
                    carrier.address(),
                    host,
                    ProcessHandle.current().pid());
            LiveOverlay overlay =
                    new LiveOverlay(settings, live, self, carrier, new TaskQueue(carrier.selector()), wire, traffic);
            overlay.secret = udp != null ? udp.secret() : live.secret();
            overlay.begin(openedNs, live.threads());
            return overlay;
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            CloseHelper.quietClose(carrier);
            String what = e instanceof LimitException || carrier != null ? "" : "the transport did not start: ";
            StartException failure = new StartException(what + OperatingSystem.explain(e), local);
            failure.initCause(e);
            throw failure;
        }
    }

    @Override
    public URI uri() {
        if (address.isEmpty()) {
            throw new IllegalStateException("a tree in one process that uses IPC has no URI");
        }
        return new Contact(process(), address).toUri();
    }

    @Override
    public synchronized Secret secret() {
        if (secret == null) {
            secret = Secret.random();
        }
        return secret;
    }

    @Override
    public void join(URI ancestor) {
        Contact contact = Contact.of(ancestor);
        if (contact.process() == process()) {
            throw new IllegalArgumentException(
                    "process " + process() + " cannot join " + ancestor + ", of the same number");
        }
        join(contact.process(), contact.address());
    }

    @Override
    public void runInline(Runnable calls) {
        loop.runInline(calls);
    }

    @Override
    public boolean isSimulated() {
        return false;
    }

    @Override
    public Threads threads() {
        return threads;
    }

    @Override
    public Agent agent() {
        if (!drivenByCaller) {
            throw new IllegalStateException("this overlay has a thread of its own; build it with drivenByCaller()");
        }
        return new Agent() {
            @Override
            public int doWork() {
                return loop.doWork();
            }

            @Override
            public void onClose() {
                close();
            }

            @Override
            public String roleName() {
                return EventLoop.NAME;
            }
        };
    }

    @Override
    public void close() {
        beginClose();
        if (loop.isInPass()) {
            return;
        }
        if (drivenByCaller) {
            loop.helpToEnd();
        }
        try {
            if (thread != null) {
                thread.join();
                if (!closed().isDone()) {
                    loop.die(new OutOfMemoryError("Java heap space")); // The thread had no room even to end.
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        closed().exceptionally(failure -> null).join();
    }

    @Override
    protected long queuedTasks() {
        return tasks.size();
    }

    private void begin(long openedNs, Threads source) {
        open(openedNs);
        if (!drivenByCaller) {
            thread = source.onFailure(loop::die).startKeepingJvmAlive(EventLoop.NAME, loop::runToEnd);
        }
    }

    private static void check(Settings settings, LiveSettings live) {
        Agrona.check();
        int processes = settings.placement().processes();
        if (live.process() < 0 || live.process() >= processes) {
            throw new IllegalArgumentException("there is no process " + live.process() + " among " + processes);
        }
        if (live.process() > 0 && live.secret() == null) {
            throw new IllegalArgumentException("process " + live.process() + " needs the secret of the root's process");
        }
    }

    private static @Nullable UdpSettings udpSettings(
            Settings settings, LiveSettings live, @Nullable Contact contact, int neighbours) throws IOException {
        boolean withinProcess = settings.tree().get(TreeSettings.TRANSPORT) == Transport.UDP;
        if (settings.placement().processes() == 1
                && !withinProcess
                && !settings.rules().elastic()) {
            return null;
        }
        List<InetAddress> local = live.addresses();
        if (local.isEmpty()) {
            local = contact == null ? List.of(InetAddress.getLoopbackAddress()) : contact.routesFromHere();
        }
        return new UdpSettings(
                local,
                live.secret() != null ? live.secret() : Secret.random(),
                live.cryptography(),
                live.fastPath(),
                neighbours,
                settings.tree());
    }
}
