package io.tbon.cli.lab;

import io.tbon.bootstrap.Boot;
import io.tbon.bootstrap.Hosts;
import io.tbon.cli.caller.Console;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.instance.TreeOptions;
import io.tbon.internal.shared.settings.Values;
import io.tbon.perf.logp.LoginCost;
import io.tbon.perf.logp.PLogP;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** Reads the options that {@code logp}, {@code tune} and {@code sweep} share. */
final class LabOptions {
    private LabOptions() {}

    /** The hosts that the options or an allocation name. */
    static Optional<Hosts> hosts(Arguments arguments) {
        return TreeOptions.listedHosts(arguments).or(() -> Hosts.allocation(System.getenv()));
    }

    /** How an instance with these options starts its processes on other hosts. */
    static Boot boot(Arguments arguments) {
        if (arguments.has("boot")) {
            return arguments.choice("boot", Boot.values());
        }
        boolean namesHosts = TreeOptions.listsHosts(arguments);
        return !namesHosts && LabTree.hasHosts(arguments) && System.getenv("SLURM_JOB_ID") != null
                ? Boot.SRUN
                : Boot.SSH;
    }

    /** The network of {@code --logp} as predictions use it: without its outliers, and with any {@code --login-cost}. */
    static PLogP network(Arguments arguments) {
        if (arguments.integer("brokers-per-host", 1, 1) > 1) {
            throw new IllegalArgumentException(
                    "--brokers-per-host cannot be simulated: the model gives each broker a host of its own");
        }
        if (!arguments.has("logp")) {
            throw new IllegalArgumentException("--logp is required; tbon logp --out FILE measures a network");
        }
        PLogP read = LabTree.read(arguments.path("logp"), PLogP::read);
        warn(read.outliers().stream()
                .map(outlier -> arguments.text("logp") + ": " + outlier + "; it is left out")
                .toList());
        PLogP network = read.withoutOutliers();
        return arguments.has("login-cost")
                ? network.withLogin(network.login().orElse(LoginCost.NONE).withLogin(arguments.duration("login-cost")))
                : network;
    }

    /** The launch fanout that the options fix. One srun starts all the processes at once. */
    static OptionalInt launchFanout(Arguments arguments) {
        if (arguments.has("boot") && List.of(Boot.SRUN, Boot.PMI).contains(boot(arguments))) {
            return OptionalInt.of(0);
        }
        return arguments.has("launch-fanout")
                ? OptionalInt.of(TreeOptions.launchFanout(arguments))
                : OptionalInt.empty();
    }

    /** Reads numbers and ranges between commas. A range is its two ends and the powers of two between them. */
    static List<Integer> list(Arguments arguments, String name, int least) {
        String what = "each of --" + name;
        List<Integer> values = new ArrayList<>();
        for (String item : arguments.text(name).split(",", -1)) {
            if (item.strip().matches("\\d+-\\d+|flat")) {
                throw Values.bad(what, "a number, or a range such as 8..64; a flat tree's fanout is 0", item);
            }
            String[] ends = item.split("\\.\\.", 2);
            int low = Values.integer(what, ends[0].strip(), least);
            values.add(low);
            if (ends.length == 2) {
                int high = Values.integer("the end of a range in --" + name, ends[1].strip(), low);
                for (long power = Math.max(1, 2L * Integer.highestOneBit(low)); power < high; power *= 2) {
                    values.add((int) power);
                }
                values.add(high);
            }
        }
        return values;
    }

    static void warn(List<String> warnings) {
        warnings.forEach(warning -> Console.complain("warning: " + warning));
    }
}
