package io.tbon.perf.bench;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import org.apache.commons.math3.stat.StatUtils;

/**
 * What one case works with.
 *
 * @param name the case's name
 * @param runs how many times each thing is measured
 */
record Trial(String name, int runs, Shell shell, Table table) {
    /** One case: it measures, and prints its rows. */
    @FunctionalInterface
    interface Case {
        void run(Trial trial) throws Exception;
    }

    /** Measures the rivals in turns and returns each one's median. With several runs, one more comes first. */
    double[] inTurns(DoubleSupplier... rivals) {
        double[][] values = new double[rivals.length][runs];
        for (int run = runs > 1 ? -1 : 0; run < runs; run++) {
            for (int rival = 0; rival < rivals.length; rival++) {
                values[rival][Math.max(0, run)] = rivals[rival].getAsDouble();
            }
        }
        return Arrays.stream(values).mapToDouble(Trial::median).toArray();
    }

    /** Runs the measurement so many times, and throws the results away. */
    static DoubleSupplier warmed(int times, DoubleSupplier measurement) {
        for (int i = 0; i < times; i++) {
            measurement.getAsDouble();
        }
        return measurement;
    }

    static double median(double[] values) {
        return StatUtils.percentile(values, 50);
    }

    DoubleSupplier wallTime(String command, String expected) {
        return () -> shell.milliseconds(command, expected);
    }

    /** The time of one barrier in milliseconds, as rank 0 reports it. */
    DoubleSupplier barrierTime(String command, String expected) {
        return () -> shell.run(command, expected).field("barrier_us") / 1e3;
    }

    void compare(String what, DoubleSupplier ours, String peer, DoubleSupplier theirs, double highestRatio) {
        double[] medians = inTurns(ours, theirs);
        table.ratio(name, what, medians[0], peer, medians[1], highestRatio);
    }

    /** A cold JVM cannot match a C program, so what is all start-up is held against an empty one. */
    void compareWithJvm(String what, String command, String expected, double highestRatio) {
        compare(what, wallTime(command, expected), "`java -version`", wallTime("\"$JAVA\" -version", ""), highestRatio);
    }

    void figure(String what, double value, String unit, double highest) {
        table.figure(name, what, value, unit, highest);
    }
}
