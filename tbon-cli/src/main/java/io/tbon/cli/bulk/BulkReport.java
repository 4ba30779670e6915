package io.tbon.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.job.JobResult;
import io.tbon.job.internal.shared.RawText;
import java.io.IOException;
import java.io.OutputStream;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;

/** What a bulk tells its user: a line of progress on a terminal, and at the end the failures. One thread counts what ends. */
final class BulkReport {
    private static final int MOST_LISTED = 20;
    private static final int MOST_QUOTED_CHARS = 60;
    private static final long REDRAW_NS = 100_000_000;

    private final boolean onTerminal;
    private final long beganNs = System.nanoTime();
    private final AtomicLong read = new AtomicLong();
    private final AtomicLong skipped = new AtomicLong();
    /** By their lines. */
    private final SortedMap<Long, String> failures = new TreeMap<>();

    private long done;
    private long failed;
    private int highestCode;
    private long drawnNs;
    private boolean drawn;

    /** Takes where standard error leads. */
    BulkReport(String stderr) {
        onTerminal = Console.isTerminal(stderr);
    }

    /** Any thread may call this, and {@link #skipped}. */
    void read() {
        read.incrementAndGet();
    }

    void skipped() {
        skipped.incrementAndGet();
    }

    void ended(TaskLines.Line line, JobResult result) {
        highestCode = Math.max(highestCode, result.exitCode());
        if (result.exitCode() == 0) {
            done++;
            return;
        }
        failed++;
        String text = RawText.decode(line.text());
        String quoted = text.length() > MOST_QUOTED_CHARS ? text.substring(0, MOST_QUOTED_CHARS) + "..." : text;
        failures.put(
                line.number(),
                "line " + line.number() + " (" + quoted + ") ended with " + result.exitCode()
                        + (result.cause().isEmpty() ? "" : ": " + result.cause()));
        if (failures.size() > MOST_LISTED) {
            failures.remove(failures.lastKey());
        }
    }

    /** Returns whether a task that never started adds nothing to what is known: a signal or an earlier refusal has stopped the bulk. */
    boolean isCutShort(JobResult result) {
        return result.exitCode() > 128 || failed > 0;
    }

    int highestCode() {
        return highestCode;
    }

    void draw(OutputStream stderr) throws IOException {
        long nowNs = System.nanoTime();
        if (onTerminal && (!drawn || nowNs - drawnNs > REDRAW_NS)) {
            drawn = true;
            drawnNs = nowNs;
            String line = "%d done, %d failed, %d running or queued, %ds"
                    .formatted(
                            done + skipped.get(),
                            failed,
                            read.get() - done - failed,
                            (nowNs - beganNs) / 1_000_000_000);
            stderr.write((Console.ERASE_LINE + line).getBytes(UTF_8));
        }
        stderr.flush();
    }

    void erase(OutputStream stderr) throws IOException {
        if (drawn) {
            drawn = false;
            stderr.write(Console.ERASE_LINE.getBytes(UTF_8));
            stderr.flush();
        }
    }

    void summarize(Caller caller, boolean interrupted) {
        failures.values().forEach(caller::complain);
        if (failed > 0 || interrupted || onTerminal) {
            caller.complain((interrupted ? "interrupted after " : "") + (done + failed)
                    + (done + failed == 1 ? " task: " : " tasks: ") + done + " done, " + failed + " failed"
                    + (failed > MOST_LISTED ? ", of which the first " + MOST_LISTED + " are above" : "")
                    + (skipped.get() > 0 ? "; " + skipped.get() + " more had been done before" : ""));
        }
    }
}
