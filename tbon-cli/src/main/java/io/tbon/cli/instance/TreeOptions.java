package io.tbon.cli.instance;

import io.tbon.Topology;
import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.Hosts;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.cli.caller.Console;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.caller.Log;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.internal.shared.settings.Setting;
import io.tbon.internal.shared.settings.TreeSettings;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The TREE options, which describe an instance. */
public final class TreeOptions {
    private static final String GROUP = "TREE";
    private static final String KARY = "kary:";
    private static final String FILE = "file:";
    private static final List<String> NAMES = addTo(new Syntax("", "")).namesIn(GROUP);

    private TreeOptions() {}

    public static Syntax addTo(Syntax syntax) {
        syntax.group(GROUP)
                .value("size", "N", "Brokers (default: one a host)")
                .value("fanout", "K", "Children a broker; 0 is flat, 1 a chain (default: 8)")
                .value("topology", "SHAPE", "kary:K, binomial, or file:PATH with a `child parent` pair a line")
                .value("processes", "P", "JVMs on this host to spread the brokers over (default: 1)")
                .value("hosts", "LIST", "Hosts, as in n[1-4]:8,gpu1 (default: the allocation, else this host)")
                .value("hostfile", "FILE", "The same from a host file of MPICH, Open MPI or PBS")
                .value("brokers-per-host", "B", "Brokers on each host (default: 1)")
                .value(
                        "boot",
                        "HOW",
                        "How the others start: local, ssh, srun, pbs, lsf, sge, or pmi under an outer launcher")
                .value(
                        "launch-fanout",
                        "K|tree",
                        "Hosts that each process logs in to; tree follows the tree (default: 32; 0 if flat)")
                .value("ssh", "COMMAND", "The ssh command and its options, split at spaces (default: ssh)")
                .value("remote-java", "PATH", "Java on the other hosts (default: this one's path)")
                .value("iface", "NAME|CIDR", "Where to listen (default: every network of the host)");
        for (Setting<?> setting : TreeSettings.OPTIONS) {
            syntax.value(setting);
        }
        return syntax;
    }

    /** Returns the names of those that were given. */
    static List<String> given(Arguments arguments) {
        List<String> given = new ArrayList<>();
        for (String name : NAMES) {
            if (arguments.has(name)) {
                given.add(name);
            }
        }
        return given;
    }

    /** Returns a builder with the options that were given, and the library's defaults for the rest. */
    public static InstanceBuilder builder(Arguments arguments) {
        InstanceBuilder builder = Instance.builder();
        setShape(builder, arguments);
        setPlacement(builder, arguments);
        for (Setting<?> setting : TreeSettings.OPTIONS) {
            if (arguments.has(setting.name())) {
                builder.option(setting.name(), arguments.text(setting.name()));
            }
        }
        List<String> others = new ArrayList<>();
        // bin/tbon gives it, and says why.
        String option = System.getProperty("tbon.others.option");
        if (option != null) {
            others.add(option);
        }
        if (Log.debugging()) {
            builder.debugLog(Console::complain);
            others.add("-D" + Log.DEBUG_PROPERTY + "=true");
        }
        return builder.jvmOptions(others);
    }

    /** Returns the hosts of every {@code --hosts}. */
    public static Hosts hosts(Arguments arguments) {
        if (!arguments.has("hosts")) {
            throw new IllegalArgumentException("--hosts is required");
        }
        return Hosts.parse(RawText.decode(String.join(",", arguments.all("hosts"))));
    }

    public static boolean listsHosts(Arguments arguments) {
        return arguments.has("hosts") || arguments.has("hostfile");
    }

    /** Returns the hosts of {@code --hosts} or {@code --hostfile}. */
    public static Optional<Hosts> listedHosts(Arguments arguments) {
        refuseBoth(arguments, "hosts", "hostfile");
        if (arguments.has("hostfile")) {
            return Optional.of(arguments.hostFile("hostfile"));
        }
        return arguments.has("hosts") ? Optional.of(hosts(arguments)) : Optional.empty();
    }

    public static int launchFanout(Arguments arguments) {
        String text = arguments.text("launch-fanout");
        return text.equals("tree")
                ? InstanceBuilder.LAUNCH_ALONG_TREE
                : Values.integer("--launch-fanout, unless it is 'tree',", text, 0);
    }

    private static void setShape(InstanceBuilder builder, Arguments arguments) {
        refuseBoth(arguments, "fanout", "topology");
        if (arguments.has("size")) {
            builder.size(arguments.integer("size", 1));
        }
        Topology given = topologyFile(arguments);
        if (given != null) {
            builder.topology(given);
        } else if (isBinomial(arguments)) {
            builder.binomial();
        } else {
            fanout(arguments).ifPresent(builder::fanout);
        }
    }

    public static boolean hasTopologyFile(Arguments arguments) {
        return arguments.has("topology")
                && arguments.raw("topology").startsWith(FILE)
                && !arguments.raw("topology").equals(FILE);
    }

    public static boolean isBinomial(Arguments arguments) {
        return arguments.has("topology") && arguments.raw("topology").equals("binomial");
    }

    /** Returns the fanout that was given to a tree that is neither binomial nor from a file. */
    public static OptionalInt fanout(Arguments arguments) {
        if (!arguments.has("topology")) {
            return arguments.has("fanout") ? OptionalInt.of(arguments.integer("fanout", 0)) : OptionalInt.empty();
        }
        String shape = arguments.text("topology");
        if (!shape.startsWith(KARY)) {
            throw Values.bad("--topology", "kary:K, binomial or file:PATH", shape);
        }
        return OptionalInt.of(Values.integer("the fanout in --topology", shape.substring(KARY.length()), 0));
    }

    public static @Nullable Topology topologyFile(Arguments arguments) {
        if (!hasTopologyFile(arguments)) {
            return null;
        }
        Path file = RawText.path(arguments.raw("topology").substring(FILE.length()));
        try {
            return Topology.read(file);
        } catch (IOException e) {
            throw Failures.cannot("read the topology", file, e);
        }
    }

    private static void setPlacement(InstanceBuilder builder, Arguments arguments) {
        listedHosts(arguments).ifPresent(builder::hosts);
        if (arguments.has("processes")) {
            builder.processes(arguments.integer("processes", 1));
        }
        if (arguments.has("brokers-per-host")) {
            builder.brokersPerHost(arguments.integer("brokers-per-host", 1));
        }

        if (arguments.has("boot")) {
            builder.boot(arguments.choice("boot", Boot.values()));
        }
        if (arguments.has("launch-fanout")) {
            builder.launchFanout(launchFanout(arguments));
        }
        if (arguments.has("ssh")) {
            builder.sshCommand(List.of(arguments.text("ssh").strip().split("\\s+")));
        }
        if (arguments.has("remote-java")) {
            builder.remoteJava(arguments.text("remote-java"));
        }
        if (arguments.has("iface")) {
            builder.iface(arguments.text("iface"));
        }
    }

    private static void refuseBoth(Arguments arguments, String one, String other) {
        if (arguments.has(one) && arguments.has(other)) {
            throw new IllegalArgumentException("give --" + one + " or --" + other + ", not both");
        }
    }
}
