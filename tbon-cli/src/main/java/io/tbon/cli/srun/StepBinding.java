package io.tbon.cli.srun;

import io.tbon.bootstrap.Host;
import io.tbon.cli.command.Arguments;
import io.tbon.internal.shared.settings.Values;
import io.tbon.job.Affinity;
import io.tbon.job.PlacementRules;
import io.tbon.job.Resource;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The CPUs and GPUs of a step's tasks. To Slurm a CPU is a hardware thread, unless the step asks for one thread a core. */
final class StepBinding {
    private static final int MAX_GPUS = 4096;

    private final StepRequest request;
    private final Arguments flags;
    private final Map<Host, Integer> tasksByNode;
    private final int mostTasks;
    private final boolean acrossSockets;
    private boolean verbose;

    private StepBinding(StepRequest request, StepLayout layout) {
        this.request = request;
        flags = request.flags();
        tasksByNode = layout.tasksByNode();
        mostTasks = Collections.max(tasksByNode.values());
        acrossSockets = layout.distribution().acrossSockets();
    }

    static PlacementRules of(StepRequest request, StepLayout layout) {
        StepBinding binding = new StepBinding(request, layout);
        Affinity affinity = binding.withGpus(binding.cpus());
        return PlacementRules.DEFAULT.withAffinity(affinity).withBindingsReported(binding.verbose);
    }

    private Affinity cpus() {
        String how = flags.has("cpu-bind") ? withoutVerbosity(flags.text("cpu-bind")) : "";
        Resource cpu = countsCores() ? Resource.CORE : Resource.HWTHREAD;
        String list = how.substring(how.indexOf(':') + 1);
        return switch (how.split(":", 2)[0]) {
            case "" -> bindsUnasked() ? boundTo(cpu, cpu) : Affinity.NONE;
            case "none", "no" -> Affinity.NONE;
            case "threads", "thread" -> boundTo(Resource.HWTHREAD, cpu);
            case "cores", "core" -> boundTo(Resource.CORE, cpu);
            case "sockets", "socket" -> boundTo(Resource.SOCKET, cpu);
            case "ldoms", "ldom" -> boundTo(Resource.NUMA, cpu);
            case "rank" -> Affinity.NONE.withBinding(Resource.HWTHREAD);
            case "map_cpu" -> boundTo(lists("--cpu-bind", list, false));
            case "mask_cpu" -> boundTo(lists("--cpu-bind", list, true));
            default ->
                throw Values.bad(
                        "--cpu-bind", "none, threads, cores, sockets, ldoms, rank, map_cpu:LIST or mask_cpu:LIST", how);
        };
    }

    private boolean countsCores() {
        for (String flag : List.of("threads-per-core", "ntasks-per-core")) {
            if (flags.has(flag) && flags.integer(flag, 1) == 1) {
                return true;
            } else if (request.typed().has(flag)) {
                throw Values.bad("--" + flag, "1", flags.text(flag));
            }
        }
        String hint = flags.has("hint") ? flags.text("hint") : "multithread";
        if (!List.of("multithread", "nomultithread", "compute_bound").contains(hint)) {
            throw Values.bad("--hint", "multithread, nomultithread or compute_bound", hint);
        }
        return !hint.equals("multithread");
    }

    /** Where the site binds at all, srun does so when the tasks have all of the step's CPUs. With -c it has no others. */
    private boolean bindsUnasked() {
        if (request.site().neverBinds() || flags.has("overcommit")) {
            return false;
        }
        return flags.has("cpus-per-task")
                || countsCores()
                || (request.site().binds()
                        && tasksByNode.entrySet().stream()
                                .allMatch(node -> node.getKey().slots() == node.getValue()));
    }

    private Affinity boundTo(Resource part, Resource cpu) {
        Affinity bound = Affinity.NONE.withBinding(part);
        if (acrossSockets) {
            bound = bound.withDomains(1, Resource.SOCKET);
        }
        boolean isLarge = part == Resource.SOCKET || part == Resource.NUMA;
        return flags.has("cpus-per-task") || isLarge ? bound.withShare(request.cpusPerTask(), cpu) : bound;
    }

    /** A node's tasks go round the list. */
    private Affinity boundTo(List<List<Integer>> lists) {
        return Affinity.NONE.withCpuLists(IntStream.range(0, mostTasks)
                .mapToObj(task -> lists.get(task % lists.size()).stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining(",")))
                .toList());
    }

    private Affinity withGpus(Affinity cpus) {
        int onNode = gpusOnNode();
        int perTask = flags.has("gpus-per-task") ? count("--gpus-per-task", flags.text("gpus-per-task")) : -1;
        String how = flags.has("gpu-bind")
                ? withoutVerbosity(flags.text("gpu-bind"))
                : flags.has("ntasks-per-gpu") ? "single:" + flags.text("ntasks-per-gpu") : "";
        String value = how.substring(how.indexOf(':') + 1);
        return switch (how.split(":", 2)[0]) {
            case "" -> perTask > 0 ? cpus.withGpusPerRank(perTask) : shared(cpus, perTask == 0 ? 0 : onNode);
            case "none" -> shared(cpus, onNode);
            case "per_task" -> cpus.withGpusPerRank(count("--gpu-bind", value));
            case "single" -> single(cpus, Values.integer("the tasks for a GPU", value, 1), onNode);
            case "map_gpu" -> cpus.withGpuLists(lists("--gpu-bind", value, false));
            case "mask_gpu" -> cpus.withGpuLists(lists("--gpu-bind", value, true));
            default -> throw Values.bad("--gpu-bind", "none, per_task:G, single:N, map_gpu:LIST or mask_gpu:LIST", how);
        };
    }

    /** Returns -1 for all that the job holds there. */
    private int gpusOnNode() {
        if (flags.has("gpus-per-node")) {
            return count("--gpus-per-node", flags.text("gpus-per-node"));
        } else if (flags.has("gpus") && !flags.has("gpus-per-task")) {
            int all = count("--gpus", flags.text("gpus"));
            if (all % tasksByNode.size() != 0) {
                throw Values.bad(
                        "--gpus", "a multiple of the step's " + tasksByNode.size() + " nodes", flags.text("gpus"));
            }
            return all / tasksByNode.size();
        }
        String gres = flags.has("gres") ? flags.text("gres") : "";
        return switch (gres.split(":", 2)[0]) {
            case "" -> -1;
            case "none" -> 0;
            case "gpu" -> gres.matches("gpu(:[^:,]*[^:,0-9][^:,]*)?") ? 1 : count("--gres", gres);
            default -> throw Values.bad("--gres", "gpu[:TYPE][:G] or none", gres);
        };
    }

    /** A node's only task has them to itself, so other jobs can be kept off them. */
    private Affinity shared(Affinity cpus, int gpus) {
        if (gpus < 0) {
            return cpus;
        }
        return gpus > 0 && mostTasks == 1
                ? cpus.withGpusPerRank(gpus)
                : cpus.withGpuLists(List.of(IntStream.range(0, gpus).boxed().toList()));
    }

    private Affinity single(Affinity cpus, int tasksEach, int onNode) {
        if (tasksEach == 1 && (onNode < 0 || onNode >= mostTasks)) {
            return cpus.withGpusPerRank(1);
        }
        return cpus.withGpuLists(IntStream.range(0, mostTasks)
                .mapToObj(task -> List.of(task / tasksEach % (onNode > 0 ? onNode : MAX_GPUS)))
                .toList());
    }

    private String withoutVerbosity(String text) {
        List<String> items = new ArrayList<>(List.of(text.split(",", -1)));
        verbose |= items.removeAll(List.of("v", "verbose"));
        items.removeAll(List.of("q", "quiet"));
        return String.join(",", items);
    }

    /** Reads {@code [TYPE:]COUNT}. The allocation has chosen the type. */
    private static int count(String flag, String text) {
        int count = text.contains(",") ? -1 : Values.integer(flag, text.substring(text.lastIndexOf(':') + 1), 0);
        if (count < 0 || count > MAX_GPUS) {
            throw Values.bad(flag, "one count of up to " + MAX_GPUS + " GPUs", text);
        }
        return count;
    }

    /** Reads numbers or hexadecimal masks with commas between, of which {@code *N} repeats one. */
    private List<List<Integer>> lists(String flag, String text, boolean masks) {
        List<List<Integer>> lists = new ArrayList<>();
        for (String item : text.split(",", -1)) {
            String[] parts = item.split("\\*", 2);
            boolean hex = parts[0].startsWith("0x");
            String digits = parts[0].substring(hex ? 2 : 0);
            if (!digits.matches(masks ? "(?!0+$)\\p{XDigit}{1,4096}" : hex ? "\\p{XDigit}{1,4}" : "[0-9]{1,5}")) {
                throw Values.bad(flag + "'s entry", masks ? "a hexadecimal mask other than 0" : "a number", item);
            }
            BigInteger number = new BigInteger(digits, hex || masks ? 16 : 10);
            List<Integer> members = masks
                    ? IntStream.range(0, number.bitLength())
                            .filter(number::testBit)
                            .boxed()
                            .toList()
                    : List.of(number.intValue());
            int repeats = parts.length == 1 ? 1 : Values.integer(flag + "'s repeat count", parts[1], 1);
            lists.addAll(Collections.nCopies(Math.min(repeats, Math.max(0, mostTasks - lists.size())), members));
        }
        return lists;
    }
}
