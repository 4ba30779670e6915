package io.tbon.cli.srun;

import io.tbon.BrokerSet;
import io.tbon.bootstrap.Host;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.ClientCommand;
import io.tbon.cli.command.Syntax;
import io.tbon.cli.instance.ClientOptions;
import io.tbon.cli.instance.InstanceQueries;
import io.tbon.cli.jobs.JobOptions;
import io.tbon.cli.jobs.RunCommand;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.Affinity;
import io.tbon.job.HostInventory;
import io.tbon.job.JobSpec;
import io.tbon.job.JobSpecBuilder;
import io.tbon.job.PlacementRules;
import io.tbon.job.Program;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** {@code tbon srun}: {@code run}, for the job scripts that were written for Slurm's launcher. */
public final class SrunCommand implements ClientCommand {
    /** The running instance's hosts, by name; none if the step starts an instance of its own. */
    private final Map<String, HostInventory> instance = new LinkedHashMap<>();

    @Override
    public Syntax syntax() {
        return SrunFlags.SYNTAX;
    }

    @Override
    public Arguments parse(Caller caller, String[] words) {
        return SrunFlags.parse(caller, words);
    }

    @Override
    public int run(Arguments typed) throws IOException {
        Caller caller = typed.caller();
        if (typed.has("version") || (typed.has("mpi") && typed.raw("mpi").equals("list"))) {
            caller.print(typed.has("version") ? Console.version() : "none\npmi2\npmix\n");
            return 0;
        }
        if (typed.operands().isEmpty()) {
            throw new IllegalArgumentException("a job needs a program");
        } else if (typed.operands().contains(":") && !typed.has("multi-prog")) {
            throw new IllegalArgumentException(
                    "srun does not support ':' between programs; the nearest is --multi-prog");
        }
        StepRequest request = StepRequest.of(typed);
        StepLayout layout = new StepLayout(request, nodes(request));
        int tasks = layout.nodeOfTask().size();
        Arguments run = runOptions(request.flags());
        StepOutput.translate(request, layout.nodeOfTask(), run);
        List<Program> programs = typed.has("multi-prog")
                ? MultiProg.read(
                        typed.operandPath(0),
                        tasks,
                        typed.operands().subList(1, typed.operands().size()))
                : List.of(JobOptions.program(typed.operands()).withRanks(tasks));
        JobSpecBuilder job = JobOptions.builder(run).srunLabels(true);
        programs.forEach(job::program);
        setFailures(request, job);
        setVariables(request, layout, programs.size(), job);
        List<String> hostLists = place(request, layout, programs, run, job);
        if (!typed.has("quiet")) {
            request.warnings().forEach(caller::complain);
        }
        return RunCommand.run(run, job, hostLists);
    }

    /** Returns the nodes to choose from, with their CPUs as their slots. */
    private List<Host> nodes(StepRequest request) {
        if (ClientOptions.namesAnInstance(request.typed())) {
            Map<String, HostInventory> open = new LinkedHashMap<>();
            for (HostInventory host : InstanceQueries.heardHosts(ClientOptions.patientClient(request.typed()))) {
                instance.put(host.name(), host);
                if (!host.brokers().minus(host.draining()).isEmpty()) {
                    open.put(host.name(), host);
                }
            }
            List<Host> allocated = request.allocation().stream()
                    .filter(node -> open.containsKey(node.name()))
                    .toList();
            return !allocated.isEmpty()
                    ? allocated
                    : open.values().stream()
                            .filter(host -> host.total().slots() > 0)
                            .map(host ->
                                    new Host(host.name(), null, host.total().slots()))
                            .toList();
        } else if (!request.allocation().isEmpty()) {
            return request.allocation();
        }
        // Nobody knows the CPUs of a host that is only named.
        List<Host> named = StepLayout.named(request.flags()).stream()
                .distinct()
                .map(name -> new Host(name, null, JobSpec.MAX_RANKS))
                .toList();
        return named.isEmpty()
                ? List.of(new Host("localhost", null, Runtime.getRuntime().availableProcessors()))
                : named;
    }

    private static Arguments runOptions(Arguments flags) {
        Arguments run = new Arguments(flags.caller(), List.of());
        Map.of("uri", "uri", "label", "label", "pty", "pty", "chdir", "wdir", "job-name", "name")
                .forEach((flag, option) -> {
                    if (flags.has(flag)) {
                        run.add(option, flags.raw(flag));
                    }
                });
        Duration limit = flags.has("time") ? timeLimit(flags.text("time")) : Duration.ZERO;
        if (!limit.isZero()) {
            run.add("timeout", Long.toString(limit.toSeconds()));
        }
        if (flags.has("mpi")) {
            run.add(
                    "pmi",
                    switch (flags.text("mpi").split("_", 2)[0]) {
                        case "none" -> "none";
                        case "pmi2" -> "fd";
                        case "pmix" -> "pmix";
                        default -> throw Values.bad("--mpi", "none, pmi2 or pmix", flags.text("mpi"));
                    });
        }
        return run;
    }

    /** Returns zero for no limit. */
    static Duration timeLimit(String text) {
        if (text.equalsIgnoreCase("unlimited") || text.equalsIgnoreCase("infinite") || text.equals("-1")) {
            return Duration.ZERO;
        }
        if (!text.matches("([0-9]{1,5}-)?[0-9]{1,7}(:[0-9]{1,7}){0,2}")) {
            throw Values.bad("--time", "MIN, MIN:S, H:MIN:S or DAYS-H[:MIN[:S]]", text);
        }
        String[] fields = text.split("[-:]", -1);
        long[] unitsS = {86_400, 3600, 60, 1};
        int first = text.contains("-") ? 0 : fields.length == 3 ? 1 : 2;
        long seconds = 0;
        for (int i = 0; i < fields.length; i++) {
            seconds += Long.parseLong(fields[i]) * unitsS[first + i];
        }
        return Duration.ofSeconds(seconds);
    }

    private static void setFailures(StepRequest request, JobSpecBuilder job) {
        Arguments flags = request.flags();
        boolean kills = flags.has("kill-on-bad-exit")
                ? flags.raw("kill-on-bad-exit").isEmpty() || flags.integer("kill-on-bad-exit", 0) > 0
                : request.site().killsOnBadExit();
        job.keepGoing(!kills);
        String tolerance = "OMPI_MCA_mpi_ft_enable";
        if (!kills && !request.variables().containsKey(tolerance)) {
            // A job that keeps going would get it, and with it Open MPI would leave out its quicker transports.
            job.variable(tolerance, "0");
        }
    }

    /** The hosts add those of the step that depend on where its tasks are. */
    private static void setVariables(StepRequest request, StepLayout layout, int programs, JobSpecBuilder job) {
        Arguments flags = request.flags();
        job.variable(
                "SLURM_STEP_NUM_TASKS", Integer.toString(layout.nodeOfTask().size()));
        if (flags.has("job-name")) {
            job.variable(RawText.bytes("SLURM_JOB_NAME=" + flags.raw("job-name")));
        }
        if (flags.has("cpus-per-task")) {
            job.variable("SLURM_CPUS_PER_TASK", Integer.toString(request.cpusPerTask()));
        }
        for (Host node : request.allocation()) {
            // The shell of salloc is told nothing of its own node.
            if (node.name().equals(request.variables().get("SLURM_SUBMIT_HOST"))) {
                job.hostVariable(node.name(), "SLURM_CPUS_ON_NODE", Integer.toString(node.slots()));
            }
        }
        List<String> names = new ArrayList<>();
        for (String item : flags.has("export") ? exports(flags.raw("export")) : List.of("ALL")) {
            if (item.contains("=")) {
                job.variable(RawText.bytes(item));
            } else {
                names.add(item);
            }
        }
        if (names.stream().noneMatch("ALL"::equalsIgnoreCase)) {
            request.variables().keySet().stream()
                    .filter(name -> name.startsWith("SLURM") || name.equals("TMPDIR"))
                    .forEach(names::add);
            for (int program = 0; program < programs; program++) {
                job.inheritOnly(program, names);
            }
        }
    }

    /** Splits at the commas that are not in quotes. An item loses only the quotes that are around all of it. */
    static List<String> exports(String list) {
        return Pattern.compile("(?:\"[^\"]*\"|'[^']*'|[^,])++")
                .matcher(list)
                .results()
                .map(item -> item.group().replaceFirst("(?s)^([\"'])(.*)\\1$", "$2"))
                .toList();
    }

    /** Returns each program's host list, or none if the instance is to choose the step's one node. */
    private List<String> place(
            StepRequest request, StepLayout layout, List<Program> programs, Arguments run, JobSpecBuilder job) {
        PlacementRules rules = StepBinding.of(request, layout);
        job.placement(rules);
        List<Host> nodeOfTask = layout.nodeOfTask();
        if (instance.isEmpty()) {
            if (!nodeOfTask.get(0).name().equals("localhost")
                    || layout.tasksByNode().size() > 1) {
                run.add("hosts", hostList(nodeOfTask));
            }
        } else {
            job.queued(waits(request, layout, rules.affinity()));
            List<Host> alternatives = layout.alternatives();
            // A file's name may need its node.
            if (alternatives.size() > 1 && !run.has("stdout")) {
                Map<String, HostInventory> others = new LinkedHashMap<>(instance);
                alternatives.forEach(node -> others.remove(node.name()));
                job.ranksPerBroker(nodeOfTask.size())
                        .excludedBrokers(others.values().stream()
                                .map(HostInventory::brokers)
                                .reduce(BrokerSet.EMPTY, BrokerSet::union));
                return List.of();
            }
        }
        List<String> lists = new ArrayList<>();
        int first = 0;
        for (Program program : programs) {
            lists.add(hostList(nodeOfTask.subList(first, first + program.ranks())));
            first += program.ranks();
        }
        return lists;
    }

    /** A step waits for free slots as srun's does, unless the instance's slots could never hold it. */
    private boolean waits(StepRequest request, StepLayout layout, Affinity affinity) {
        boolean waits = !request.flags().has("overlap") && !request.flags().has("overcommit");
        for (Map.Entry<Host, Integer> node : layout.tasksByNode().entrySet()) {
            HostInventory host = instance.get(node.getKey().name());
            long tasks = node.getValue();
            waits &= host != null
                    && tasks <= host.total().slots()
                    && tasks * affinity.gpusPerRank() <= host.total().gpus()
                    && (!affinity.binds()
                            || tasks * affinity.shareSize() <= host.total().cores());
        }
        return waits;
    }

    /** Returns such as {@code a:2,b:1,a:1}. */
    private static String hostList(List<Host> nodeOfTask) {
        StringJoiner list = new StringJoiner(",");
        for (int first = 0, end = 0; first < nodeOfTask.size(); first = end) {
            String name = nodeOfTask.get(first).name();
            while (end < nodeOfTask.size() && nodeOfTask.get(end).name().equals(name)) {
                end++;
            }
            list.add((name.contains(":") ? "[" + name + "]" : name) + ":" + (end - first));
        }
        return list.toString();
    }
}
