package io.tbon.cli.srun;

import io.tbon.internal.shared.settings.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * srun's {@code --distribution}: how many tasks each node gets, and which.
 *
 * @param plane how many consecutive tasks a node gets at each turn, or 0 for all of its own
 * @param arbitrary whether the node list names each task's node
 * @param pack whether a node is filled before the next gets a second task
 * @param acrossSockets whether a node's tasks go to its sockets in turn
 */
record Distribution(int plane, boolean arbitrary, boolean pack, boolean acrossSockets) {
    private static final String FORM =
            "block, cyclic, plane=N or arbitrary, then :block or :cyclic, then ,pack or ,nopack";

    static Distribution parse(String text, boolean sitePacks) {
        List<String> parts = List.of(text.toLowerCase(Locale.ROOT).split(",", -1));
        List<String> levels = List.of(parts.get(0).split(":", -1));
        String nodes = levels.get(0);
        String packing = parts.size() > 1 ? parts.get(1) : sitePacks ? "pack" : "nopack";
        boolean isPlane = nodes.startsWith("plane=");
        if (!(isPlane || List.of("*", "block", "cyclic", "arbitrary").contains(nodes))
                || !List.of("*", "block", "cyclic").containsAll(levels.subList(1, levels.size()))
                || !List.of("pack", "nopack").contains(packing)
                || parts.size() > 2
                || levels.size() > 3) {
            throw Values.bad("--distribution", FORM, text);
        }
        int plane = isPlane
                ? Values.integer("the size of a plane", nodes.substring("plane=".length()), 1)
                : nodes.equals("cyclic") ? 1 : 0;
        return new Distribution(
                plane,
                nodes.equals("arbitrary"),
                plane == 0 && packing.equals("pack"),
                levels.size() < 2 || !levels.get(1).equals("block"));
    }

    /** Returns each task's node, given how many tasks each node has room for. Every node gets one. */
    int[] deal(int tasks, int[] room) {
        int[] left = count(tasks, room);
        int[] nodeOfTask = new int[tasks];
        for (int task = 0, node = 0; task < tasks; node = (node + 1) % room.length) {
            int turn = plane == 0 ? left[node] : Math.min(plane, left[node]);
            Arrays.fill(nodeOfTask, task, task + turn, node);
            left[node] -= turn;
            task += turn;
        }
        return nodeOfTask;
    }

    /** In each round every node may grow by a step, within its room until all are full. */
    private int[] count(int tasks, int[] room) {
        int[] counts = new int[room.length];
        Arrays.fill(counts, 1);
        int left = tasks - room.length;
        long step = pack ? tasks : Math.max(plane, 1);
        long free = Arrays.stream(room)
                .asLongStream()
                .map(most -> Math.max(most - 1, 0))
                .sum();
        for (long limit = step; left > 0 && free > 0; limit += step) {
            for (int node = 0; node < room.length; node++) {
                int more = (int) Math.max(0, Math.min(left, Math.min(limit, room[node]) - counts[node]));
                counts[node] += more;
                left -= more;
                free -= more;
            }
        }
        int turn = Math.max(plane, 1);
        for (int node = 0; left > 0; node = (node + 1) % room.length) {
            int more = Math.min(left, turn);
            counts[node] += more;
            left -= more;
        }
        return counts;
    }
}
