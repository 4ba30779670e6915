package io.tbon.cli.srun;

import io.tbon.bootstrap.Host;
import io.tbon.bootstrap.Hosts;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.jobs.NamedPlaces;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.JobSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses a step's nodes and each task's node, as srun and Slurm's controller do in an idle allocation. */
final class StepLayout {
    private final StepRequest request;
    private final Arguments flags;
    private final Map<String, Integer> tasksWithGpus;
    private final Map<String, Host> byName = new HashMap<>();
    private final List<Host> candidates;
    private final List<Host> named;
    private final Distribution distribution;
    private final List<Host> nodeOfTask;
    private int perNode;

    /** Takes the nodes that there are, with their CPUs as their slots. */
    StepLayout(StepRequest request, List<Host> nodes) {
        this.request = request;
        flags = request.flags();
        tasksWithGpus = request.tasksWithGpus();
        for (Host node : nodes) {
            byName.putIfAbsent(node.name().split("\\.", 2)[0], node);
            byName.put(node.name(), node);
        }
        perNode = flags.integer("ntasks-per-node", 1, 0);
        distribution = Distribution.parse(
                namesEachTask(flags) ? "arbitrary" : flags.has("distribution") ? flags.text("distribution") : "*",
                request.site().packsNodes());
        named = named(flags).stream().map(this::find).toList();
        candidates = candidates(nodes);
        nodeOfTask = distribution.arbitrary() ? asNamed() : deal();
    }

    /** Returns the nodes that the flags ask for, once for each mention. */
    static List<String> named(Arguments flags) {
        for (String flag : List.of("nodefile", "nodelist", "hostfile")) {
            if (flags.has(flag)) {
                return names(flags, flag);
            }
        }
        return List.of();
    }

    Distribution distribution() {
        return distribution;
    }

    List<Host> nodeOfTask() {
        return nodeOfTask;
    }

    /** Returns the step's nodes, each with its count of tasks. */
    Map<Host, Integer> tasksByNode() {
        Map<Host, Integer> tasks = new LinkedHashMap<>();
        nodeOfTask.forEach(node -> tasks.merge(node, 1, Integer::sum));
        return tasks;
    }

    /** Returns the nodes that could each run the whole step, if it has one node and does not say which. */
    List<Host> alternatives() {
        boolean isFree =
                named.isEmpty() && !flags.has("relative") && tasksByNode().size() == 1;
        return candidates.stream()
                .filter(node -> isFree && room(node) >= nodeOfTask.size())
                .toList();
    }

    private static boolean namesEachTask(Arguments flags) {
        return flags.has("hostfile") && !flags.has("nodelist") && !flags.has("nodefile");
    }

    /** A list with a slash is a file's name. */
    private static List<String> names(Arguments flags, String flag) {
        boolean isFile = flag.endsWith("file") || flags.raw(flag).contains("/");
        Hosts hosts = isFile ? flags.hostFile(flag) : Hosts.parse(flags.text(flag));
        return NamedPlaces.slots(hosts);
    }

    private Host find(String name) {
        Host node = byName.get(name);
        if (node == null) {
            throw new IllegalArgumentException(
                    name + " is not a node of the " + (request.allocation().isEmpty() ? "instance" : "allocation"));
        }
        return node;
    }

    private List<Host> candidates(List<Host> nodes) {
        if (flags.has("relative") && (flags.has("exclude") || !named.isEmpty())) {
            throw new IllegalArgumentException("--relative cannot go with --nodelist or --exclude");
        }
        Set<Host> left = new LinkedHashSet<>(
                nodes.subList(Math.min(flags.integer("relative", 0, 0), nodes.size()), nodes.size()));
        for (String name : flags.has("exclude") ? names(flags, "exclude") : List.<String>of()) {
            left.remove(byName.get(name));
        }
        for (Host node : named) {
            if (!left.contains(node)) {
                throw new IllegalArgumentException(node.name() + " is both asked for and excluded");
            }
        }
        if (left.isEmpty()) {
            throw new IllegalArgumentException("no node is left for the step");
        }
        return List.copyOf(left);
    }

    private List<Host> asNamed() {
        int tasks = request.typed().integer("ntasks", 1, named.size());
        if (named.isEmpty() || tasks > named.size() || (tasks < named.size() && !namesEachTask(flags))) {
            throw new IllegalArgumentException(
                    "an arbitrary distribution needs a node in the list for each task, but it has " + named.size()
                            + (tasks == 0 ? "" : " for " + tasks));
        }
        return named.subList(0, tasks);
    }

    private List<Host> deal() {
        List<Host> asked = named.stream().distinct().toList();
        int[] range = nodeRange();
        // Of a range that is typed, srun takes as many nodes as it can.
        long preferred = request.typed().has("nodes") && !distribution.pack()
                ? candidates.stream().filter(node -> room(node) > 0).count()
                : asked.size();
        int least = (int) Math.max(range[0], Math.min(preferred, range[1]));
        if (flags.has("ntasks-per-gpu") && !flags.has("ntasks") && perNode == 0) {
            throw new IllegalArgumentException(
                    "--ntasks-per-gpu needs -n, since tbon does not count the tasks from the GPUs");
        }
        long wanted = flags.has("ntasks") ? flags.integer("ntasks", 1) : (long) least * Math.max(perNode, 1);
        if (wanted > JobSpec.MAX_RANKS) {
            throw new IllegalArgumentException("a job can have " + JobSpec.MAX_RANKS + " tasks, not " + wanted);
        }
        int tasks = (int) wanted;
        if (range[0] > tasks && request.typed().has("nodes")) {
            request.warnings().add(tasks + " tasks cannot use " + range[0] + " nodes, so the step has " + tasks);
        }
        least = Math.min(least, tasks);
        if (least > candidates.size()) {
            throw new IllegalArgumentException(
                    "the step needs " + least + " nodes, and can have only " + candidates.size());
        }
        int most = Math.min(range[1], tasks);
        if (perNode > 0 && least == most && (tasks + least - 1) / least != perNode) {
            if (request.typed().has("ntasks-per-node") && tasks > perNode) {
                request.warnings()
                        .add("--ntasks-per-node is ignored, since the step has " + tasks + " tasks on " + least
                                + " nodes");
            }
            perNode = 0;
        }
        List<Host> nodes = choose(Set.copyOf(asked.subList(0, Math.min(asked.size(), range[1]))), least, most, tasks);
        List<Host> dealt = new ArrayList<>();
        for (int node :
                distribution.deal(tasks, nodes.stream().mapToInt(this::room).toArray())) {
            dealt.add(nodes.get(node));
        }
        return dealt;
    }

    /** Returns the fewest and the most nodes. The allocation's count gives way where fewer are to be had, or wanted. */
    private int[] nodeRange() {
        if (request.typed().has("nodes")) {
            String[] ends = flags.text("nodes").split("-", 2);
            int least = Values.integer("--nodes", ends[0], 1);
            return new int[] {least, ends.length == 1 ? least : Values.integer("the most of --nodes", ends[1], least)};
        }
        if (request.allocation().isEmpty() || (distribution.pack() && flags.has("ntasks"))) {
            return new int[] {1, candidates.size()};
        }
        int all = Math.min(flags.integer("nodes", 1, candidates.size()), candidates.size());
        return new int[] {all, all};
    }

    /** Takes those that were asked for and then the first others, or else the largest. */
    private List<Host> choose(Set<Host> asked, int least, int most, int tasks) {
        List<Host> order = new ArrayList<>(candidates);
        Comparator<Host> askedFirst = Comparator.comparing(node -> !asked.contains(node));
        order.sort(askedFirst);
        List<Host> chosen = take(order, least, most, tasks);
        if (!lack(chosen, tasks).isEmpty() && !flags.has("overcommit")) {
            order.sort(askedFirst.thenComparing(Collections.reverseOrder(Comparator.comparingInt(this::room))));
            chosen = take(order, least, most, tasks);
            if (!lack(chosen, tasks).isEmpty()) {
                throw new IllegalArgumentException(lack(chosen, tasks) + "; --overcommit allows more");
            }
        }
        Set<Host> members = Set.copyOf(chosen);
        return candidates.stream().filter(members::contains).toList();
    }

    private List<Host> take(List<Host> order, int least, int most, int tasks) {
        int count = 0;
        for (long room = 0; count < Math.min(most, order.size()) && (count < least || room < tasks); count++) {
            room += room(order.get(count));
        }
        return List.copyOf(order.subList(0, count));
    }

    /** Returns why these nodes cannot hold the tasks, or an empty string. Each must hold at least one. */
    private String lack(List<Host> nodes, int tasks) {
        String size = " of " + request.cpusPerTask() + " CPUs";
        long room = nodes.stream().mapToLong(this::room).sum();
        if (room < tasks) {
            return "the step has " + tasks + " tasks" + size + ", but its nodes have room for " + room;
        }
        return nodes.stream()
                .filter(node -> room(node) == 0)
                .map(node -> node.name() + " has no room for a task" + size)
                .findFirst()
                .orElse("");
    }

    private int room(Host node) {
        int room = Math.min(
                node.slots() / request.cpusPerTask(), tasksWithGpus.getOrDefault(node.name(), Integer.MAX_VALUE));
        return perNode > 0 ? Math.min(room, perNode) : room;
    }
}
