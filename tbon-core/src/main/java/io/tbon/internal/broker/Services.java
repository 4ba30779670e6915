package io.tbon.internal.broker;

import io.tbon.Service;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The services of one broker, and their start and stop hooks. */
final class Services {
    private static final Service[] NONE = {};

    private final Node node;
    private final LocalBroker broker;
    private @Nullable Service[] instances = NONE;
    private boolean stopping;

    /** Told once, on the loop, when all the hooks are done. */
    interface Done {
        void accept(LocalBroker broker, @Nullable Throwable failure);
    }

    Services(Node node, LocalBroker broker) {
        this.node = node;
        this.broker = broker;
    }

    @Nullable
    Service forTopic(String topic) {
        for (int i = 0; i < instances.length; i++) {
            String name = node.settings.services().get(i).name();
            if (instances[i] != null
                    && topic.startsWith(name)
                    && (topic.length() == name.length() || topic.charAt(name.length()) == '.')) {
                return instances[i];
            }
        }
        return null;
    }

    void start(Done done) {
        List<ServiceFactory> factories = node.settings.services();
        instances = factories.isEmpty() ? NONE : new Service[factories.size()];
        Hooks hooks = new Hooks(done);
        for (int i = 0; i < instances.length; i++) {
            try {
                if (factories.get(i).brokers().contains(broker.id())) {
                    Service service = factories.get(i).factory().apply(broker);
                    instances[i] = service;
                    hooks.await(service.start());
                }
            } catch (Throwable thrown) {
                hooks.failure = thrown;
            }
        }
        hooks.onDone(null);
    }

    /** Stops them in the reverse of their order. Only the first call does anything. */
    void stop(Done done) {
        if (stopping) {
            return;
        }
        stopping = true;
        Hooks hooks = new Hooks(done);
        for (int i = instances.length - 1; i >= 0; i--) {
            Service service = instances[i];
            try {
                if (service != null) {
                    hooks.await(service.stop());
                }
            } catch (Throwable thrown) {
                hooks.failure = thrown;
            }
        }
        hooks.onDone(null);
    }

    private final class Hooks {
        private final Done done;
        private int running = 1;
        private @Nullable Throwable failure;

        Hooks(Done done) {
            this.done = done;
        }

        void await(CompletionStage<?> hook) {
            if (!(hook instanceof CompletableFuture<?> future
                    && future.isDone()
                    && !future.isCompletedExceptionally())) {
                hook.whenComplete((value, thrown) -> node.loop.execute(() -> onDone(thrown)));
                running++;
            }
        }

        void onDone(@Nullable Throwable thrown) {
            failure = failure == null ? thrown : failure;
            if (--running == 0) {
                done.accept(broker, failure);
            }
        }
    }
}
