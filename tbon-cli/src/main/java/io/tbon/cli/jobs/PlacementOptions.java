package io.tbon.cli.jobs;

import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Syntax;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.Affinity;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.PlacementRules;
import io.tbon.job.RankPlace;
import io.tbon.job.Resource;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The options that map and bind ranks. Their values are spelled as Open MPI and MPICH spell them. */
public final class PlacementOptions {
    private static final String GROUP = "PLACEMENT";
    private static final List<String> NAMES = addTo(new Syntax("", "")).namesIn(GROUP);

    private final Arguments arguments;
    private final JobSpecBuilder job;
    private PlacementRules rules = PlacementRules.DEFAULT;
    private Affinity affinity = Affinity.NONE;
    private Resource cpuKind;
    private int cpusPerRank;
    private String cpuSet = "";
    private @Nullable String rankFile;

    private PlacementOptions(Arguments arguments, JobSpecBuilder job) {
        this.arguments = arguments;
        this.job = job;
        cpuKind = arguments.has("use-hwthread-cpus") ? Resource.HWTHREAD : Resource.CORE;
    }

    static Syntax addTo(Syntax syntax) {
        return syntax.group(GROUP)
                .value("bind", "PART[:N]", "none, hwthread, core, l3cache, numa, socket or user:LIST (default: none)")
                .value("cpus-per-rank", "C", "Bind each rank to this many cores")
                .value("gpus-per-rank", "G", "Show each rank this many of its host's GPUs")
                .value("map-by", "POLICY", "Deal ranks by slot, node or a PART; ppr:N:PART gives each N; add :PE=C")
                .value("rank-by", "ORDER", "Number the placed ranks by slot, node, fill or a PART")
                .value("cpu-set", "LIST", "Keep the ranks on these cores, counted from 0")
                .flag("use-hwthread-cpus", "Count hardware threads in place of cores")
                .value("rankfile", "FILE", "Each rank's host and cores, as in `rank 0=node1 slot=1:0-2`")
                .flag("show-map", "Print RANK HOST CPUS for each rank, and start none")
                .flag("display-map", "Print the same, and then run the job")
                .flag("report-bindings", "Print each rank's CPUs on stderr as it starts");
    }

    static void apply(Arguments arguments, JobSpecBuilder job) {
        for (String name : NAMES) {
            if (arguments.has(name)) {
                job.placement(new PlacementOptions(arguments, job).read());
                return;
            }
        }
    }

    /** Gives a job that has no program one, if it is only to show its map. */
    public static void standInIfOnlyShown(Arguments arguments, JobSpecBuilder job) {
        if (arguments.has("show-map")) {
            job.mock(false).command("true");
        }
    }

    private PlacementRules read() {
        cpusPerRank = arguments.integer("cpus-per-rank", 1, 0);
        cpuSet = arguments.has("cpu-set") ? arguments.text("cpu-set") : "";
        rankFile = arguments.has("rankfile") ? arguments.raw("rankfile") : null;
        read("map-by", this::mapBy);
        read("bind", this::bind);
        if (cpusPerRank > 0) {
            takeCpus();
        }
        read("rank-by", this::rankBy);
        if (!cpuSet.isEmpty()) {
            explain("cpu-set", () -> affinity = affinity.within(cpuKind + ":" + cpuSet));
        }
        if (arguments.has("gpus-per-rank")) {
            affinity = affinity.withGpusPerRank(arguments.integer("gpus-per-rank", 1));
        }
        if (rankFile != null) {
            rules = rules.withPlaces(RankPlace.read(arguments.caller().path(rankFile), cpuKind));
        }
        if (arguments.has("show-map")) {
            rules = rules.withMapReport(PlacementRules.MapReport.INSTEAD_OF_START);
        } else if (arguments.has("display-map")) {
            rules = rules.withMapReport(PlacementRules.MapReport.BEFORE_START);
        }
        return rules.withAffinity(affinity).withBindingsReported(arguments.has("report-bindings"));
    }

    private void read(String option, Runnable reader) {
        if (arguments.has(option)) {
            explain(option, reader);
        }
    }

    private void explain(String option, Runnable reader) {
        try {
            reader.run();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(Syntax.spelling(option) + ": " + e.getMessage(), e);
        }
    }

    private void mapBy() {
        Deque<String> fields = new ArrayDeque<>(List.of(arguments.raw("map-by").split(":", -1)));
        String policy = lower(fields.removeFirst());
        switch (policy) {
            case "", "slot", "rankfile" -> {}
            case "node" -> job.mapping(JobSpec.Mapping.CYCLIC);
            case "core" -> affinity = affinity.withDomains(1, Resource.CORE);
            case "ppr" -> ranksPer(fields);
            case "seq" ->
                throw new IllegalArgumentException("ranks always follow the host file's lines; leave seq out");
            default -> {
                if (policy.startsWith("pe-list=")) {
                    fields.addFirst(policy);
                } else {
                    Resource part = Resource.parse(policy);
                    affinity = affinity.withDomains(1, part).withBinding(part);
                }
            }
        }
        for (String field : fields) {
            // A comma separates modifiers too, but may be part of a list or a path.
            boolean whole = lower(field).startsWith("pe-list=") || lower(field).startsWith("file=");
            for (String modifier : whole ? new String[] {field} : field.split(",", -1)) {
                modify(modifier);
            }
        }
    }

    private void ranksPer(Deque<String> fields) {
        if (fields.size() < 2) {
            throw new IllegalArgumentException("ppr needs a count and a part, as in ppr:2:socket");
        }
        int ranks = Values.integer("the count of ppr", fields.removeFirst(), 1);
        String[] rest = fields.removeFirst().split(",", 2);
        if (rest.length > 1) {
            fields.addFirst(rest[1]);
        }
        Resource part = Resource.parse(rest[0]);
        if (part == Resource.HOST) {
            job.ranksPerBroker(ranks);
        } else {
            affinity = affinity.withRanksPer(ranks, part).withBinding(part);
        }
    }

    private void modify(String modifier) {
        int equals = modifier.indexOf('=');
        String value = modifier.substring(equals + 1);
        switch (lower(equals < 0 ? modifier : modifier.substring(0, equals + 1))) {
            case "pe=" -> cpusPerRank = Values.integer("PE", value, 1);
            case "pe-list=" -> cpuSet = value;
            case "file=" -> rankFile = value;
            case "ordered" -> affinity = affinity.withBinding(cpuKind);
            case "hwtcpus" -> cpuKind = Resource.HWTHREAD;
            case "corecpus" -> cpuKind = Resource.CORE;
            case "oversubscribe" -> {}
            default -> {
                if (!modifier.matches("[0-9]+")) {
                    throw new IllegalArgumentException("the modifier '" + RawText.decode(modifier)
                            + "' is not supported; the nearest are PE=C, ppr:N:PART and --map-by node");
                }
                affinity = affinity.withDomains(Values.integer("a domain's size", modifier, 1), affinity.domainKind());
            }
        }
    }

    private void bind() {
        // Ranks may always share a core, and every host can bind.
        StringJoiner plain = new StringJoiner(":");
        for (String field : lower(arguments.text("bind")).split(":", -1)) {
            if (!field.matches("((overload-allowed|if-supported|ordered),?)+")) {
                plain.add(field);
            }
        }
        Affinity given = Affinity.parse(plain.toString().equals("cpu-list") ? cpuKind.name() : plain.toString());
        affinity = affinity.withBinding(given.binding()).withCpuLists(given.cpuLists());
        if (given.shareSize() > 1) {
            if (cpusPerRank > 0) {
                throw new IllegalArgumentException("it has a count, so --cpus-per-rank or PE cannot give another");
            }
            affinity = affinity.withShare(given.shareSize(), given.shareKind());
        }
    }

    private void takeCpus() {
        Resource binding = arguments.has("bind") ? affinity.binding() : cpuKind;
        affinity = affinity.withShare(cpusPerRank, binding == Resource.HWTHREAD ? binding : cpuKind)
                .withBinding(binding);
        // Dealt to single cores, shares of several would overlap.
        if (affinity.domainKind().compareTo(cpuKind) <= 0 && affinity.ranksPerDomain() == 0) {
            affinity = affinity.withDomains(1, Resource.HOST);
        }
    }

    private void rankBy() {
        switch (lower(arguments.text("rank-by"))) {
            case "slot" -> rules = rules.withRanking(JobSpec.Mapping.BLOCK);
            case "node" -> rules = rules.withRanking(JobSpec.Mapping.CYCLIC);
            case "fill" -> rankWithinHosts(Resource.HWTHREAD);
            default -> rankWithinHosts(Resource.parse(arguments.text("rank-by")));
        }
    }

    private void rankWithinHosts(Resource part) {
        rules = rules.withRanking(JobSpec.Mapping.BLOCK);
        affinity = affinity.withRanking(part);
    }

    private static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
