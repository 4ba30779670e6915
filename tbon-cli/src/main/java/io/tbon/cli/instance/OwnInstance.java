package io.tbon.cli.instance;

import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.JobControl;
import io.tbon.cli.caller.Signals;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** The life that {@code run} and {@code start} give an instance: start it, use it, shut it down, report. */
public final class OwnInstance {
    private static final int MAX_NAMED_HOSTS = 8;

    /** What a command does with its instance; the result is the exit code. */
    public interface Use {
        int of(Instance instance) throws IOException;
    }

    private OwnInstance() {}

    public static int run(InstanceBuilder builder, TimingReport timing, Signals signals, Use use) throws IOException {
        // Stopped in the middle of its start, an instance would run out of time.
        try (JobControl control = new JobControl()) {
            return run(builder, timing, signals, control, use);
        }
    }

    private static int run(InstanceBuilder builder, TimingReport timing, Signals signals, JobControl control, Use use)
            throws IOException {
        Instance instance;
        try {
            instance = builder.priorStartup(sinceLaunch()).start(signals.ending());
        } catch (CancellationException e) {
            return signals.exitCodeOr(0);
        }
        int exitCode;
        try (instance) {
            if (!instance.isRoot()) {
                return stay(instance, signals);
            }
            control.govern(instance::suspend, instance::resume);
            exitCode = use.of(instance);
        }
        if (!instance.unanswered().isEmpty()) {
            Console.complain(name(instance.overlay(), instance.unanswered()) + " did not answer the shutdown");
        }
        timing.write(instance);
        return exitCode;
    }

    /** Waits for a shutdown or a signal, and throws if the tree fails first. */
    public static int stay(Instance instance, Signals signals) {
        CompletableFuture.anyOf(instance.closed(), signals.ending()).join();
        return signals.exitCodeOr(0);
    }

    private static String name(Overlay overlay, BrokerSet brokers) {
        Set<String> hosts = new LinkedHashSet<>();
        for (int broker : brokers) {
            String host = overlay.membership().member(broker).host();
            if (hosts.size() == MAX_NAMED_HOSTS && !hosts.contains(host)) {
                hosts.add("others");
                break;
            }
            hosts.add(host);
        }
        return (brokers.size() == 1 ? "broker " : "brokers ") + brokers + " on " + String.join(", ", hosts);
    }

    /** bin/tbon gives the time of its exec, since the JVM takes longer to tell its uptime than a tree to start. */
    private static Duration sinceLaunch() {
        long nowUs = System.currentTimeMillis() * 1000;
        return Duration.ofNanos(Math.max(0, nowUs - Long.getLong("tbon.launched.us", nowUs)) * 1000);
    }
}
