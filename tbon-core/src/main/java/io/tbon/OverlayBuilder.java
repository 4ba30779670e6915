package io.tbon;

import io.tbon.internal.lifecycle.ServiceFactory;
import io.tbon.internal.live.LiveOverlay;
import io.tbon.internal.live.LiveSettings;
import io.tbon.internal.membership.Rules;
import io.tbon.internal.membership.TreePlan;
import io.tbon.internal.node.Settings;
import io.tbon.internal.shared.settings.PortRange;
import io.tbon.internal.shared.settings.Setting;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.spi.FastPath;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes a tree and starts this process's part of it. Every process of an instance gives the same shape and
 * placement. One thread uses a builder at a time; it holds no buffer, and may start many overlays.
 */
public final class OverlayBuilder {
    private final List<ServiceFactory> services = new ArrayList<>();
    private final Map<String, Reducer> reducers = new HashMap<>();
    private TreeSettings tree = TreeSettings.DEFAULT;
    private int size = 1;
    private int fanout = 8;
    private @Nullable Topology topology;
    private int processes = 1;
    private @Nullable Placement placement;
    private int process;
    private @Nullable Secret secret;
    private @Nullable Supplier<Cryptography> cryptography;
    private @Nullable FastPath fastPath;
    private List<InetAddress> addresses = List.of();
    private @Nullable String hostName;
    private @Nullable LinkModel linkModel;
    private boolean drivenByCaller;
    private boolean elastic;
    private Duration waitForAll = Duration.ZERO;
    private @Nullable RetainedStore store;
    private Threads threads = Threads.DEFAULT;
    private System.@Nullable Logger logger;
    private Duration allocBefore = Duration.ZERO;
    private Duration uriBefore = Duration.ZERO;

    OverlayBuilder() {}

    /** The number of brokers in a k-ary tree. The default is 1. */
    public OverlayBuilder size(int brokers) {
        size = brokers;
        return this;
    }

    /** The children of a broker in a k-ary tree: 0 is flat, and 1 a chain. The default is 8. */
    public OverlayBuilder fanout(int children) {
        fanout = children;
        return this;
    }

    /** Any shape, in place of size and fanout. */
    public OverlayBuilder topology(Topology shape) {
        topology = shape;
        return this;
    }

    /** Spreads the brokers evenly over this many processes, which the embedder starts. The default is 1. */
    public OverlayBuilder processes(int count) {
        processes = count;
        return this;
    }

    /** Any placement, in place of an even one. */
    public OverlayBuilder placement(Placement where) {
        placement = where;
        return this;
    }

    /** Which process this is. The default is 0, the root's. */
    public OverlayBuilder process(int number) {
        process = number;
        return this;
    }

    /** The instance's secret. The root's process makes one up by default, and every other needs that one. */
    public OverlayBuilder secret(Secret instanceSecret) {
        secret = instanceSecret;
        return this;
    }

    /** The address of this host to listen on. The default is loopback, or for {@link #join} the route to the parent. */
    public OverlayBuilder listenOn(InetAddress localAddress) {
        return listenOn(List.of(localAddress));
    }

    /** Listens on each of these addresses of this host. A link uses the first of them that its other end reaches. */
    public OverlayBuilder listenOn(List<InetAddress> localAddresses) {
        for (InetAddress address : localAddresses) {
            if (address.isAnyLocalAddress()) {
                throw new IllegalArgumentException(
                        "other processes need an address to send to, not " + address.getHostAddress());
            }
        }
        addresses = List.copyOf(new LinkedHashSet<>(localAddresses));
        return this;
    }

    /** Keeps every socket to these ports. A process takes one, and one more for each neighbour. */
    public OverlayBuilder ports(int low, int high) {
        return set(TreeSettings.PORTS, new PortRange(low, high));
    }

    /** The largest IP packet that the paths between hosts carry, as {@code ip link} counts it. The default is 1,500. */
    public OverlayBuilder mtu(int bytes) {
        return set(TreeSettings.MTU, bytes);
    }

    /**
     * Supplies the cipher for this process's datagrams. It is called only if the process uses UDP. The default is
     * OpenSSL's where tbon-native is a dependency and the host has libcrypto, and otherwise {@link Cryptography#ofJdk}.
     */
    public OverlayBuilder cryptography(Supplier<Cryptography> source) {
        cryptography = source;
        return this;
    }

    /** Names the fast path, which spares the search for its provider. {@link FastPath#NONE} keeps this overlay to pure Java. */
    public OverlayBuilder fastPath(FastPath path) {
        fastPath = path;
        return this;
    }

    /**
     * Logs each change of this process's state and of the membership, with its reason. By default nothing is logged, unless the
     * system property {@code tbon.log} is true, which chooses the logger {@code io.tbon}. In the root's process it also takes the place of
     * {@code io.tbon.tree}, for the records of every {@link Broker#logger}.
     */
    public OverlayBuilder logger(System.Logger changes) {
        logger = changes;
        return this;
    }

    /** Adds to T_ALLOC and T_URI what the embedder spent on them before it opened the overlay. */
    public OverlayBuilder spentBefore(Duration alloc, Duration uri) {
        allocBefore = alloc;
        uriBefore = uri;
        return this;
    }

    /** What {@link Member#host} says for this process's brokers. The default is the system's host name. */
    public OverlayBuilder hostName(String name) {
        hostName = name;
        return this;
    }

    /** What carries messages between the brokers of this process. The default is IPC. */
    public OverlayBuilder transport(Transport inProcess) {
        return set(TreeSettings.TRANSPORT, inProcess);
    }

    /** How long every broker has to join and start its services, or {@link Broker#NO_DEADLINE}. The default is 60 s. */
    public OverlayBuilder startTimeout(Duration timeout) {
        return set(TreeSettings.START_TIMEOUT, timeout);
    }

    /**
     * Lets the running instance admit processes: one that replaces a process that was lost or left, or one that
     * describes the same k-ary or binomial tree with more brokers, which makes the tree grow. A joiner then keeps
     * trying until its start timeout, even while nothing listens. Give it to every process.
     */
    public OverlayBuilder elastic() {
        elastic = true;
        return this;
    }

    /**
     * Makes the instance {@link #elastic}, and lets it run once this many processes have joined and started their services, the root among
     * them. The rest are offline until they come.
     */
    public OverlayBuilder quorum(int processCount) {
        return set(TreeSettings.QUORUM, processCount);
    }

    /** With a {@link #quorum}, has the root wait this long for every process before it makes do with fewer. The default is not at all. */
    public OverlayBuilder waitForAll(Duration longest) {
        waitForAll = longest;
        return this;
    }

    /** Has the root begin with the retained events of this store, and tell it of each change. Other processes ignore it. */
    public OverlayBuilder retainedStore(RetainedStore rootsStore) {
        store = rootsStore;
        return this;
    }

    /**
     * Has a process that loses the root keep its services, and wait this long for that root to speak again, or for a new one at the same
     * address and with the same secret. What did not need an old root then goes on. It implies a {@link #quorum}, by default of every process.
     */
    public OverlayBuilder awaitRoot(Duration longest) {
        return set(TreeSettings.AWAIT_ROOT, longest);
    }

    /** How long a process may be silent before it is lost. The default is 30 s. */
    public OverlayBuilder lostAfter(Duration silence) {
        return set(TreeSettings.LOST_AFTER, silence);
    }

    /** How long a shutdown may take. The default is 10 s. */
    public OverlayBuilder shutdownTimeout(Duration timeout) {
        return set(TreeSettings.SHUTDOWN_TIMEOUT, timeout);
    }

    /**
     * Sets what an option of the command line does, as in {@code option("lost-after", "10s")}. It takes {@code link-delay}, and
     * the options that name a method here: {@code transport}, {@code ports}, {@code mtu}, {@code quorum} and the three time limits.
     */
    public OverlayBuilder option(String name, String value) {
        tree = tree.withOption(name, value);
        return this;
    }

    private <T> OverlayBuilder set(Setting<T> setting, T value) {
        tree = tree.with(setting, value);
        return this;
    }

    /** Delays and paces the messages on each tree edge, to emulate a network. By default nothing is added. */
    public OverlayBuilder linkModel(LinkModel model) {
        linkModel = model;
        return this;
    }

    /** Gives each broker a service, which the factory makes on the loop thread. The name has no dot. */
    public OverlayBuilder service(String name, Function<Broker, ? extends Service> factory) {
        return service(name, BrokerSet.range(0, Topology.MAX_SIZE), factory);
    }

    /** Gives only some brokers a service. */
    public OverlayBuilder service(String name, BrokerSet brokers, Function<Broker, ? extends Service> factory) {
        return add(new ServiceFactory(name, brokers, false, factory));
    }

    /**
     * Gives each process one service, which answers for all its brokers. It starts once, with the first of them, and stops once,
     * with the last. {@link Overlay#service} finds it, and {@link Placement#leads} reaches each process once.
     */
    public OverlayBuilder processService(String name, Function<Overlay, ? extends Service> factory) {
        return add(new ServiceFactory(
                name, BrokerSet.range(0, Topology.MAX_SIZE), true, first -> factory.apply(first.overlay())));
    }

    private OverlayBuilder add(ServiceFactory service) {
        String name = service.name();
        if (name.isEmpty() || name.contains(".")) {
            throw new IllegalArgumentException("a service needs a name without a dot, not '" + name + "'");
        }
        for (ServiceFactory other : services) {
            if (other.name().equals(name)
                    && !other.brokers().intersection(service.brokers()).isEmpty()) {
                throw new IllegalArgumentException("there already is a service named '" + name + "'");
            }
        }
        services.add(service);
        return this;
    }

    /** Makes a reducer of your own known to this process, so that other processes can name it. */
    public OverlayBuilder reducer(Reducer reducer) {
        reducers.put(reducer.name(), reducer);
        return this;
    }

    /** Makes every thread of the overlay, its exchange and its jobs. TBON names each, and says whether it is a daemon. */
    public OverlayBuilder threadFactory(ThreadFactory factory) {
        threads = Threads.from(factory);
        return this;
    }

    /** Starts no thread. The embedder calls {@link #open}, and then drives {@link Overlay#agent} from one of its own. */
    public OverlayBuilder drivenByCaller() {
        drivenByCaller = true;
        return this;
    }

    /** Starts a tree that lives in this process, and waits until it is ready. */
    public Overlay start() {
        Settings settings = settings();
        if (settings.placement().processes() > 1) {
            throw new IllegalStateException(
                    "a tree in several processes needs open() at the root, and join() elsewhere");
        }
        return LiveOverlay.start(settings, liveSettings(), null);
    }

    /**
     * Joins this process to an instance, given the URI of its parent or any ancestor, and waits until the whole instance
     * is ready. A process whose children need its URI uses {@link #open} and {@link Overlay#join} instead.
     */
    public Overlay join(URI ancestor) {
        return LiveOverlay.start(settings(), liveSettings(), ancestor);
    }

    /**
     * Starts this process's brokers and returns once it listens. {@link Overlay#ready} completes when the instance is
     * ready.
     */
    public Overlay open() {
        return LiveOverlay.open(settings(), liveSettings());
    }

    Settings settings() {
        long requestedNs = System.nanoTime();
        Topology shape = topology != null ? topology : Topology.kary(size, fanout);
        Placement where = placement != null ? placement : Placement.even(shape.size(), processes);
        Duration delay = tree.get(TreeSettings.LINK_DELAY);
        return new Settings(
                TreePlan.of(shape, where),
                Rules.of(tree, where.processes(), elastic, waitForAll),
                List.copyOf(services),
                Map.copyOf(reducers),
                tree,
                linkModel == null && !delay.isZero() ? LinkModel.delay(delay) : linkModel,
                logger == null && Boolean.getBoolean("tbon.log") ? System.getLogger("io.tbon") : logger,
                store,
                allocBefore.toNanos() + System.nanoTime() - requestedNs,
                uriBefore.toNanos());
    }

    private LiveSettings liveSettings() {
        return new LiveSettings(process, secret, addresses, hostName, drivenByCaller, threads, cryptography, fastPath);
    }
}
