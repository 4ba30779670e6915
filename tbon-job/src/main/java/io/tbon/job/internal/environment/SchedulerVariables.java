package io.tbon.job.internal.environment;

import io.tbon.Payload;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** What a rank is told of the scheduler's allocation, and of the job as if that were a step of Slurm's. */
public final class SchedulerVariables {
    /** Each tells one allocation from another. */
    static final List<String> ALLOCATION_MARKS =
            List.of("SLURM_JOB_ID", "SLURM_JOB_NODELIST", "PBS_NODEFILE", "LSB_JOBID", "LSB_MCPU_HOSTS", "PE_HOSTFILE");

    /** {@code tbon srun} sets it, and so asks for the rest of a step's. */
    private static final String STEP = "SLURM_STEP_NUM_TASKS";

    private SchedulerVariables() {}

    /** Returns whether the job's caller is in an allocation, whatever the ranks inherit of that. */
    public static boolean isAllocated(JobSpec spec) {
        for (Payload entry : spec.environment()) {
            String text = RawText.of(entry);
            if (ALLOCATION_MARKS.contains(text.substring(0, Math.max(0, text.indexOf('='))))) {
                return true;
            }
        }
        return false;
    }

    /** Keeps a {@code tbon} in a rank from filling this allocation again, though not one in a job that the rank submits. */
    static void markAllocation(Map<String, String> inherited, Map<String, String> shared) {
        for (String name : ALLOCATION_MARKS) {
            String value = inherited.get(name);
            if (value != null) {
                shared.put("TBON_ALLOCATION", name + "=" + RawText.decode(value));
                return;
            }
        }
    }

    static boolean wantsSlurms(RankEnvironment environment) {
        return environment.variables.containsKey("SLURM_JOB_ID") || environment.explicit.contains(STEP);
    }

    /** Adds Slurm's variables for a host, given each host's count of ranks in the order of the hosts' lowest ranks. */
    static void describeStep(
            RankEnvironment environment,
            Map<String, Integer> counts,
            String host,
            int[] localRanks,
            Map<String, String> shared) {
        boolean isStep = environment.explicit.contains(STEP);
        List<String> hosts = new ArrayList<>(counts.keySet());
        if (isStep) {
            hosts.sort(Comparator.comparing(SchedulerVariables::stem)
                    .thenComparingInt(String::length)
                    .thenComparing(Comparator.naturalOrder()));
        }
        int ranks = 0;
        List<Integer> perHost = new ArrayList<>();
        for (String name : hosts) {
            perHost.add(counts.getOrDefault(name, 0));
            ranks += counts.getOrDefault(name, 0);
        }
        shared.put("SLURM_NTASKS", Integer.toString(ranks));
        shared.put("SLURM_NPROCS", Integer.toString(ranks));
        shared.put("SLURM_NNODES", Integer.toString(hosts.size()));
        shared.put("SLURM_NODEID", Integer.toString(hosts.indexOf(host)));
        shared.put("SLURM_TASKS_PER_NODE", withRepeats(perHost));
        if (isStep) {
            StringJoiner ids = new StringJoiner(",");
            for (int rank : localRanks) {
                ids.add(Integer.toString(rank));
            }
            shared.put("SLURM_GTIDS", ids.toString());
            shared.put("SLURMD_NODENAME", host);
            shared.put("SLURM_STEP_NUM_NODES", Integer.toString(hosts.size()));
            shared.put("SLURM_STEP_NODELIST", withRanges(hosts));
            shared.put("SLURM_STEP_TASKS_PER_NODE", withRepeats(perHost));
            String cpus = environment.variables.getOrDefault("SLURM_CPUS_PER_TASK", "");
            if (environment.explicit.contains("SLURM_CPUS_PER_TASK") && cpus.matches("[0-9]{1,9}")) {
                shared.put("SLURM_CPUS_ON_NODE", Long.toString(Long.parseLong(cpus) * localRanks.length));
            }
        }
    }

    /** Returns Slurm's notation, as in {@code 2(x3),1}. */
    private static String withRepeats(List<Integer> counts) {
        StringJoiner text = new StringJoiner(",");
        int first = 0;
        for (int next = 1; next <= counts.size(); next++) {
            if (next == counts.size() || !counts.get(next).equals(counts.get(first))) {
                text.add(counts.get(first) + (next - first > 1 ? "(x" + (next - first) + ")" : ""));
                first = next;
            }
        }
        return text.toString();
    }

    /** Returns Slurm's notation for sorted names, as in {@code gpu1,n[08-10,12]}. */
    static String withRanges(List<String> names) {
        StringJoiner text = new StringJoiner(",");
        for (int first = 0, end; first < names.size(); first = end) {
            String stem = stem(names.get(first));
            List<String> numbers = new ArrayList<>();
            for (end = first; end < names.size() && stem(names.get(end)).equals(stem); end++) {
                numbers.add(names.get(end).substring(stem.length()));
            }
            if (numbers.get(0).isEmpty() || numbers.size() == 1) {
                end = first + 1;
                text.add(names.get(first));
            } else {
                text.add(stem + ranges(numbers));
            }
        }
        return text.toString();
    }

    private static String ranges(List<String> numbers) {
        StringJoiner text = new StringJoiner(",", "[", "]");
        int first = 0;
        for (int next = 1; next <= numbers.size(); next++) {
            if (next == numbers.size() || !follows(numbers.get(next), numbers.get(next - 1))) {
                text.add(numbers.get(first) + (next - first > 1 ? "-" + numbers.get(next - 1) : ""));
                first = next;
            }
        }
        return text.toString();
    }

    private static boolean follows(String number, String before) {
        String next = Long.toString(Long.parseLong(before) + 1);
        return number.equals("0".repeat(Math.max(0, before.length() - next.length())) + next);
    }

    /** Returns the name without the number at its end. */
    private static String stem(String name) {
        int end = name.length();
        while (end > 0 && name.length() - end < 18 && Character.isDigit(name.charAt(end - 1))) {
            end--;
        }
        return name.substring(0, end);
    }
}
