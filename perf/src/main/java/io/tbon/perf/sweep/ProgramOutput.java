package io.tbon.perf.sweep;

import io.tbon.job.JobResult;
import io.tbon.job.Output;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps two things of a job's output: the times that an MPI program reports, and its last complaint. */
final class ProgramOutput {
    private static final String SECONDS = "(\\d{1,9}(?:\\.\\d{1,20})?(?:[eE]-\\d{1,2})?)";
    private static final Pattern TIMES = Pattern.compile(
            "\\bsize=(\\d{1,9}) (?:.{0,200} )?init=" + SECONDS + " barrier=" + SECONDS + " finalize=" + SECONDS);
    private static final int MAX_COMPLAINT_CHARS = 200;

    private Map<Measure, Double> mpiTimes = Map.of();
    private int worldSize;
    private String complaint = "";

    void add(Output output) {
        String text = output.bytes().text();
        if (output.stream() == Output.Stream.STDERR) {
            text.lines().filter(line -> !line.isBlank()).forEach(line -> complaint = line);
            return;
        }
        Matcher times = TIMES.matcher(text);
        if (times.find()) {
            worldSize = Integer.parseInt(times.group(1));
            double init = Double.parseDouble(times.group(2));
            double barrier = Double.parseDouble(times.group(3));
            double finalize = Double.parseDouble(times.group(4));
            mpiTimes = Map.of(
                    Measure.MPI_INIT, init,
                    Measure.MPI_BARRIER, barrier,
                    Measure.MPI_FINALIZE, finalize,
                    Measure.MPI_TOTAL, init + barrier + finalize);
        }
    }

    Map<Measure, Double> mpiTimes() {
        return mpiTimes;
    }

    Sample.@Nullable Failure failureOf(JobResult result) {
        if (result.exitCode() != 0) {
            String said = complaint.substring(0, Math.min(complaint.length(), MAX_COMPLAINT_CHARS));
            return new Sample.Failure(result.exitCode(), result.cause() + (said.isEmpty() ? "" : " (" + said + ")"));
        }
        // An MPI that finds no launcher runs as worlds of one rank, quickly and without an error.
        if (!mpiTimes.isEmpty() && worldSize != result.ranks()) {
            String reason = "the program saw " + worldSize + " of the job's " + result.ranks() + " ranks";
            return new Sample.Failure(JobResult.PROTOCOL_ERROR, reason);
        }
        return null;
    }
}
