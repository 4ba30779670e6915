package io.tbon.perf.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * Counts the bytes that TBON and Aeron allocate for each operation, less those of the JDK's cipher. JMH's own profiler
 * cannot tell the two apart, so this has the flight recorder take the stack of every allocation.
 */
public final class OutsideCipherProfiler implements InternalProfiler {
    static final String RESULT = "alloc.outside.cipher";

    /** The recorder sees only the slow path, and with these flags every allocation takes it. */
    static final String[] JVM_FLAGS = {TreeBenchmark.OPENS, "-XX:+UseG1GC", "-XX:-UseTLAB"};

    private static final String CIPHER = "javax.crypto.";

    private Recording recording;

    @Override
    public String getDescription() {
        return "Allocation outside the JDK's cipher";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT) {
            recording = new Recording();
            recording.enable("jdk.ObjectAllocationOutsideTLAB").withStackTrace();
            recording.start();
        }
    }

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        if (iteration.getType() != IterationType.MEASUREMENT) {
            return List.of();
        }
        try (Recording done = recording) {
            done.stop();
            double bytes =
                    bytesOutsideCipher(done) / (double) result.getMetadata().getAllOps();
            return List.of(new ScalarResult(RESULT, bytes, "B/op", AggregationPolicy.AVG));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long bytesOutsideCipher(Recording done) throws IOException {
        Path file = Files.createTempFile("tbon-allocations", ".jfr");
        try {
            done.dump(file);
            long bytes = 0;
            try (RecordingFile events = new RecordingFile(file)) {
                while (events.hasMoreEvents()) {
                    RecordedEvent event = events.readEvent();
                    bytes += counts(event) ? event.getLong("allocationSize") : 0;
                }
            }
            if (bytes == 0) {
                throw new IllegalStateException("the recorder did not even see the requests' futures");
            }
            return bytes;
        } finally {
            Files.delete(file);
        }
    }

    /**
     * The nearest frame that tells decides. The parameter object of each nonce is the cipher's, and loading a class
     * happens once.
     */
    private static boolean counts(RecordedEvent event) {
        if (event.getStackTrace() == null
                || event.getClass("objectClass").getName().startsWith(CIPHER)) {
            return false;
        }
        for (RecordedFrame frame : event.getStackTrace().getFrames()) {
            String type = frame.getMethod().getType().getName();
            if (type.startsWith(CIPHER) || type.endsWith("ClassLoader") || type.startsWith("jdk.jfr.")) {
                return false;
            }
            if (type.startsWith("io.tbon.") || type.startsWith("io.aeron.")) {
                return true;
            }
        }
        return false;
    }
}
