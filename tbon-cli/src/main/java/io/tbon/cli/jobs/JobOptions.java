package io.tbon.cli.jobs;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.Program;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.List;

/** The JOB options and the program after them, which describe a job. */
public final class JobOptions {
    private JobOptions() {}

    public static Syntax addTo(Syntax syntax) {
        return PlacementOptions.addTo(syntax)
                .program()
                .group("JOB")
                .value("n", "N", "Ranks in all (default: the hosts' slots, else one a broker)")
                .value("ppn", "P", "Ranks a broker")
                .value("map", "block|cyclic", "How ranks are dealt to brokers (default: block)")
                .value("pmi", "auto|fd|port|pmix|none", "How ranks reach the exchange; auto is both fd and pmix")
                .value("brokers", "LIST", "The brokers to run on, as in 0-3,8 (default: all that are running)")
                .value("name", "TEXT", "A label, which tbon jobs shows")
                .flag("label", "Start each output line with [RANK]")
                .value("output", "PATTERN", "Write each rank's output to a file; %r is the rank, %j the job's ID")
                .value("env", "NAME=VALUE", "Set a variable for the ranks; may be repeated")
                .value("wdir", "DIR", "The ranks' directory (default: this one)")
                .value("timeout", "D", "End the job after this long, with exit code 124")
                .value("grace", "D", "The time from INT or TERM to KILL (default: 3s)")
                .flag("torch", "Set RANK, WORLD_SIZE, LOCAL_RANK, LOCAL_WORLD_SIZE, MASTER_ADDR and MASTER_PORT")
                .flag("stacks", "At the timeout, print the ranks' stacks before ending them")
                .flag("keep-going", "A failed rank does not end the others")
                .value("usize", "N", "MPI_UNIVERSE_SIZE (default: the hosts' slots, else their cores)")
                .value("max-spawned", "N", "The most spawned ranks at once (default: 4 universes, at least 128)")
                .flag("mock", "No program: stand-in ranks put, fence and check their neighbours' values")
                .value("value-bytes", "B", "The size of a mock rank's value (default: 200)");
    }

    /** Returns a builder with the options that were given, and the program if there is one. */
    public static JobSpecBuilder builder(Arguments arguments) {
        JobSpecBuilder builder = builderWithoutRanks(arguments);
        if (arguments.has("n")) {
            builder.ranks(arguments.integer("n", 1));
        }
        if (arguments.has("ppn")) {
            builder.ranksPerBroker(arguments.integer("ppn", 1));
        }
        return builder;
    }

    /** As {@link #builder}, but leaves {@code -n} and {@code --ppn} to a command that reads them its own way. */
    public static JobSpecBuilder builderWithoutRanks(Arguments arguments) {
        JobSpecBuilder builder = arguments
                .caller()
                .newJob()
                .label(arguments.has("label"))
                .keepGoing(arguments.has("keep-going"))
                .torch(arguments.has("torch"))
                .stacksAtTimeout(arguments.has("stacks"))
                .mock(arguments.has("mock"));
        if (!arguments.operands().isEmpty()) {
            if (arguments.has("mock")) {
                throw new IllegalArgumentException("--mock runs no program, so it would skip " + arguments.operand(0));
            }
            builder.program(program(arguments.operands()));
        }
        if (arguments.has("value-bytes")) {
            if (!arguments.has("mock")) {
                throw new IllegalArgumentException("--value-bytes needs --mock");
            }
            builder.valueBytes(arguments.integer("value-bytes", 1));
        }
        setPlacement(builder, arguments);
        setSurroundings(builder, arguments);
        return builder;
    }

    public static Program program(List<String> rawWords) {
        List<Payload> words = new ArrayList<>();
        for (String raw : rawWords) {
            words.add(RawText.bytes(raw));
        }
        return Program.of(words);
    }

    private static void setPlacement(JobSpecBuilder builder, Arguments arguments) {
        if (arguments.has("map")) {
            builder.mapping(arguments.choice("map", JobSpec.Mapping.values()));
        }
        if (arguments.has("brokers")) {
            builder.brokers(BrokerSet.parse(arguments.text("brokers")));
        }
        // Hydra's two words both leave the size to the launcher.
        if (arguments.has("usize") && !List.of("SYSTEM", "INFINITE").contains(arguments.text("usize"))) {
            builder.universeSize(arguments.integer("usize", 1));
        }
        if (arguments.has("max-spawned")) {
            builder.maxSpawned(arguments.integer("max-spawned", 0));
        }
        PlacementOptions.apply(arguments, builder);
    }

    private static void setSurroundings(JobSpecBuilder builder, Arguments arguments) {
        if (arguments.has("name")) {
            builder.name(arguments.text("name"));
        }
        if (arguments.has("key")) {
            builder.key(arguments.text("key"));
        }
        if (arguments.has("pmi")) {
            builder.pmi(arguments.choice("pmi", JobSpec.Pmi.values()));
        }
        for (String entry : arguments.all("env")) {
            builder.variable(RawText.bytes(entry));
        }
        if (arguments.has("wdir")) {
            builder.directory(arguments.caller().directory(arguments.bytes("wdir")));
        }
        if (arguments.has("output")) {
            builder.outputFiles(arguments.bytes("output"));
        }
        if (arguments.has("timeout")) {
            builder.timeout(arguments.duration("timeout"));
        }
        if (arguments.has("grace")) {
            builder.killGrace(arguments.duration("grace"));
        }
    }
}
