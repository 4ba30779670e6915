package io.tbon.perf.bench;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Starting trees and jobs on this host, beside MPICH's Hydra or an empty JVM. */
final class LaunchCases {
    private static final String RUN = "\"$TBON\" run --pmi fd ";
    private static final String HYDRA = "\"$HYDRA\" -launcher fork -iface lo -localhost 127.0.0.1 ";
    static final String RING = " \"$BENCH\" ring";

    private LaunchCases() {}

    static void addTo(Map<String, Trial.Case> cases) {
        cases.put("nodes-256", trial -> againstHydra(trial, "256 nodes, a rank each", 256, 256, RING, 0.75));
        cases.put("ranks-1024", trial -> againstHydra(trial, "1,024 ranks on 64 nodes", 64, 1024, RING, 1.1));
        cases.put("barrier-64", LaunchCases::barrier);
        cases.put(
                "gets-256", trial -> againstHydra(trial, "256 ranks get every value", 1, 256, " \"$BENCH\" all", 1.1));
        cases.put("output-1g", LaunchCases::output);
        cases.put("cold-4", trial -> trial.compareWithJvm("4 ranks from cold", RUN + "-n 4" + RING, "size=4 ", 4));
        cases.put("tree-4096", trial -> tree(trial, "A tree of 4,096 brokers", "--size 4096", 5));
        cases.put("processes-16", trial -> tree(trial, "A tree of 16 processes", "--size 16 --processes 16", 40));
        cases.put(
                "mock-107064",
                trial -> trial.compareWithJvm(
                        "107,064 mock ranks on 2,974 brokers", ScaleCases.mock(2974, 107_064), "checked=214128", 20));
        cases.put("pmi-auto", LaunchCases::pmiAuto);
    }

    private static void againstHydra(Trial trial, String what, int nodes, int ranks, String program, double target) {
        String expected = "size=" + ranks + " ";
        trial.compare(
                what,
                trial.wallTime(tbon(nodes, ranks) + program, expected),
                "Hydra",
                trial.wallTime(hydra(nodes, ranks) + program, expected),
                target);
    }

    private static void barrier(Trial trial) {
        String program = " \"$BENCH\" barrier 500";
        trial.compare(
                "One barrier over 64 nodes",
                trial.barrierTime(tbon(64, 64) + program, "size=64 "),
                "Hydra",
                trial.barrierTime(hydra(64, 64) + program, "size=64 "),
                0.7);
    }

    private static void output(Trial trial) {
        String program = " sh -c 'yes " + "x".repeat(49) + " | head -c 250000000' | wc -c";
        trial.compare(
                "1 GB of output from 4 ranks",
                trial.wallTime(tbon(1, 4) + program, "1000000000"),
                "Hydra",
                trial.wallTime(hydra(1, 4) + program, "1000000000"),
                1.1);
    }

    private static void tree(Trial trial, String what, String options, double target) {
        trial.compareWithJvm(what, "\"$TBON\" start " + options + " -- echo ready", "ready", target);
    }

    private static void pmiAuto(Trial trial) {
        for (int ranks : new int[] {64, 256}) {
            String expected = "size=" + ranks + " ";
            trial.compare(
                    ranks + " ranks that do not use PMIx, with `--pmi auto`",
                    trial.wallTime("\"$TBON\" run --pmi auto -n " + ranks + RING, expected),
                    "`--pmi fd`",
                    trial.wallTime(tbon(1, ranks) + RING, expected),
                    1.15);
        }
    }

    private static String tbon(int nodes, int ranks) {
        return RUN + (nodes == 1 ? "" : "--size " + nodes) + " -n " + ranks;
    }

    /** Each loopback address is a node to Hydra, and gets a proxy of its own. */
    static String hydra(int nodes, int ranks) {
        String hosts = IntStream.range(0, nodes)
                .mapToObj(i -> "127.0." + (1 + i / 250) + "." + (1 + i % 250))
                .collect(Collectors.joining(","));
        return HYDRA + (nodes == 1 ? "" : "-hosts " + hosts + " -ppn " + ranks / nodes) + " -n " + ranks;
    }
}
