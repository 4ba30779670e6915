package io.tbon.internal.lifecycle;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Service;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.messaging.Endpoints;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The services of this process and of each of its brokers, and their start and stop hooks. */
public final class Services implements Endpoints {
    private final List<ServiceFactory> factories;
    private final List<? extends Broker> brokers;
    private final Loop loop;
    private final UserCode userCode;
    private final int firstBroker;
    private final int brokerCount;

    /** By factory, and then by broker. */
    private final @Nullable Service[][] instances;

    private final Map<String, Service> ofProcess = new ConcurrentHashMap<>();
    private final BitSet stopping = new BitSet();
    private int stoppingCount;
    private int stoppedCount;
    private @Nullable Runnable afterAll;

    /** Told once, on the loop, when all of a broker's hooks are done. */
    interface Done {
        void accept(int broker, @Nullable Throwable failure);
    }

    /** The list of brokers is filled before the first call. */
    public Services(
            List<ServiceFactory> factories,
            BrokerSet local,
            List<? extends Broker> brokers,
            Loop loop,
            UserCode userCode) {
        this.userCode = userCode;
        this.factories = factories;
        this.brokers = brokers;
        this.loop = loop;
        firstBroker = local.first();
        brokerCount = local.size();
        instances = new Service[factories.size()][];
        for (int i = 0; i < instances.length; i++) {
            instances[i] = new Service[factories.get(i).ofProcess() ? 1 : brokerCount];
        }
    }

    @Override
    public Broker broker(int id) {
        return brokers.get(id - firstBroker);
    }

    @Override
    public @Nullable Service serviceFor(int broker, String topic) {
        for (int i = 0; i < instances.length; i++) {
            String name = factories.get(i).name();
            Service service = instances[i][factories.get(i).ofProcess() ? 0 : broker - firstBroker];
            if (service != null
                    && topic.startsWith(name)
                    && (topic.length() == name.length() || topic.charAt(name.length()) == '.')) {
                return service;
            }
        }
        return null;
    }

    /** Any thread may ask. */
    public @Nullable Service ofProcess(String name) {
        return ofProcess.get(name);
    }

    public Collection<Service> ofProcess() {
        return ofProcess.values();
    }

    /** Makes and starts a broker's services. Those of the whole process start with its first broker's. */
    void start(int broker, Done done) {
        Hooks hooks = new Hooks(broker, done, false);
        for (int i = 0; i < instances.length; i++) {
            ServiceFactory factory = factories.get(i);
            try {
                if (factory.ofProcess()
                        ? broker == firstBroker
                        : factory.brokers().contains(broker)) {
                    Service service = factory.factory().apply(broker(broker));
                    instances[i][broker - firstBroker] = service;
                    if (factory.ofProcess()) {
                        ofProcess.put(factory.name(), service);
                    }
                    hooks.await(service.start());
                }
            } catch (Throwable thrown) {
                hooks.failure = thrown;
            }
        }
        hooks.onDone(null);
    }

    /** Stops them in the reverse of their order, and the process's own with its last broker's. Only the first call does anything. */
    void stop(int broker, @Nullable Done done) {
        if (stopping.get(broker - firstBroker)) {
            return;
        }
        stopping.set(broker - firstBroker);
        boolean last = ++stoppingCount == brokerCount;
        Hooks hooks = new Hooks(broker, done, true);
        for (int i = instances.length - 1; i >= 0; i--) {
            boolean shared = factories.get(i).ofProcess();
            Service service = instances[i][shared ? 0 : broker - firstBroker];
            try {
                if (service != null && (last || !shared)) {
                    hooks.await(service.stop());
                }
            } catch (Throwable thrown) {
                hooks.failure = thrown;
            }
        }
        hooks.onDone(null);
    }

    /** Stops those that have not begun to, and runs the task when the last has ended. */
    void stopAll(Runnable then) {
        for (int i = brokerCount - 1; i >= 0 && stoppingCount < brokerCount; i--) {
            stop(firstBroker + i, null);
        }
        if (stoppedCount == brokerCount) {
            then.run();
        } else {
            afterAll = then;
        }
    }

    private final class Hooks {
        private final int broker;
        private final @Nullable Done done;
        private final boolean stops;
        private int running = 1;
        private @Nullable Throwable failure;

        Hooks(int broker, @Nullable Done done, boolean stops) {
            this.broker = broker;
            this.done = done;
            this.stops = stops;
        }

        void await(CompletionStage<?> hook) {
            if (!(hook instanceof CompletableFuture<?> future
                    && future.isDone()
                    && !future.isCompletedExceptionally())) {
                hook.whenComplete((value, thrown) -> loop.execute(() -> onDone(thrown)));
                running++;
            }
        }

        void onDone(@Nullable Throwable thrown) {
            failure = failure == null ? thrown : failure;
            if (--running > 0) {
                return;
            }
            if (stops && failure != null) {
                userCode.warn(broker, "a service of broker " + broker + " did not stop cleanly", failure);
            }
            if (stops && ++stoppedCount == brokerCount && afterAll != null) {
                afterAll.run();
            }
            if (done != null) {
                done.accept(broker, failure);
            }
        }
    }
}
