package io.tbon.cli.lab;

import io.tbon.Threads;
import io.tbon.Topology;
import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.bootstrap.Layout;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Signals;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.instance.OwnInstance;
import io.tbon.cli.instance.TimingReport;
import io.tbon.cli.instance.TreeOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** What {@code logp}, {@code tune} and {@code replay} share: their input files, and the trees that they measure. */
final class LabTree {
    /** Reads a file in one of the library's formats. */
    interface Reader<T> {
        T read(Path file) throws IOException;
    }

    private LabTree() {}

    static <T> T read(Path file, Reader<T> reader) {
        try {
            return reader.read(file);
        } catch (IOException e) {
            String cause = Failures.describe(e);
            throw new IllegalArgumentException(
                    "cannot read " + (cause.contains(file.toString()) ? cause : file + ": " + cause), e);
        }
    }

    /** Whether the options or an allocation name hosts, by the rule that an instance follows. */
    static boolean hasHosts(Arguments arguments) {
        if (TreeOptions.listsHosts(arguments)) {
            return true;
        }
        if (arguments.has("boot")) {
            return arguments.choice("boot", Boot.values()) != Boot.LOCAL;
        }
        return arguments.integer("processes", 1, 1) == 1
                && Hosts.allocation(System.getenv()).isPresent();
    }

    /** Whether the options fix the number of brokers. */
    static boolean hasSize(Arguments arguments) {
        return arguments.has("size") || arguments.has("brokers-per-host") || TreeOptions.hasTopologyFile(arguments);
    }

    /** The shape that the options describe, for a tree that is simulated and so needs no instance. */
    static Topology topology(Arguments arguments, int defaultSize) {
        int size = arguments.integer("size", 1, defaultSize);
        Topology tree = TreeOptions.topologyFile(arguments);
        if (tree == null) {
            return TreeOptions.isBinomial(arguments)
                    ? Topology.binomial(size)
                    : Topology.kary(size, TreeOptions.fanout(arguments).orElse(8));
        }
        if (arguments.has("size") && size != tree.size()) {
            throw new IllegalArgumentException("--size is " + size + ", but the topology has " + tree.size());
        }
        return tree;
    }

    /** Refuses options that would be ignored. */
    static void refuse(Arguments arguments, List<String> options, String reason) {
        for (String option : options) {
            if (arguments.has(option)) {
                throw new IllegalArgumentException("--" + option + " " + reason);
            }
        }
    }

    /** Starts an instance for work that blocks, and ends both at a signal. Returns the exit code. */
    static int use(InstanceBuilder tree, TimingReport timing, Signals signals, Consumer<Instance> work)
            throws IOException {
        return OwnInstance.run(tree.controlSocket(false), timing, signals, instance -> {
            CompletableFuture<?> done =
                    Threads.DEFAULT.call("tbon-lab", Executors.callable(() -> work.accept(instance)));
            CompletableFuture.anyOf(done, signals.ending()).join();
            return signals.exitCodeOr(0);
        });
    }

    static Map<String, Object> fields(Layout layout) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("size", layout.size());
        fields.put("processes", layout.processes());
        fields.put("hosts", layout.hosts());
        fields.put("transport", layout.transport().toString());
        return fields;
    }

    /** The fields as {@code name=value} words. */
    static String words(Map<String, Object> fields) {
        return String.join(
                " ", fields.entrySet().stream().map(Map.Entry::toString).toList());
    }
}
