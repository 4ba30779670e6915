package io.tbon.perf.bench;

import java.math.BigDecimal;
import java.math.MathContext;

/** Prints each figure as a row of a Markdown table, and remembers whether any missed its target. */
final class Table {
    /** The target of a figure that is published without one. */
    static final double NO_TARGET = Double.POSITIVE_INFINITY;

    private boolean allMet = true;

    void header() {
        System.out.println("| Case | What | TBON | Against | Ratio | Target |");
        System.out.println("|---|---|---|---|---|---|");
    }

    void ratio(String name, String what, double ms, String peer, double peerMs, double highestRatio) {
        double ratio = ms / peerMs;
        String against = peer + " " + rounded(peerMs) + " ms";
        row(name, what, rounded(ms) + " ms", against, rounded(ratio), target(ratio, highestRatio, ""));
    }

    void figure(String name, String what, double value, String unit, double highest) {
        row(name, what, rounded(value) + " " + unit, "", "", target(value, highest, " " + unit));
    }

    void failure(String name, String reason) {
        allMet = false;
        row(name, "FAILED: " + reason.replaceAll("[|\\s]+", " "), "", "", "", "");
    }

    void skipped(String name, String reason) {
        row(name, "skipped: " + reason, "", "", "", "");
    }

    /** Takes note of rows that another process printed. */
    void note(boolean met) {
        allMet &= met;
    }

    boolean allMet() {
        return allMet;
    }

    private String target(double value, double highest, String unit) {
        boolean met = Math.abs(value) <= highest;
        note(met);
        return highest == NO_TARGET ? "" : rounded(highest) + unit + (met ? ", met" : ", **missed**");
    }

    private static void row(String name, String... cells) {
        System.out.println("| `" + name + "` | " + String.join(" | ", cells) + " |");
    }

    private static String rounded(double value) {
        MathContext digits = new MathContext(Math.abs(value) >= 1000 ? 4 : 3);
        return new BigDecimal(value, digits).stripTrailingZeros().toPlainString();
    }
}
