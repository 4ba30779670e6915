package io.tbon.perf.sweep;

import io.tbon.Phase;
import io.tbon.TbonException;
import io.tbon.Timings;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceBuilder;
import io.tbon.job.Job;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.Output;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Takes one sample at a time: starts a tree, runs the job if there is one, and stops the tree. */
final class Sampler {
    static final int BAD_SETTINGS = 2;

    private final IntFunction<InstanceBuilder> tree;
    private final @Nullable JobSpec spec;
    private final CompletableFuture<Void> stopped;
    private final Latencies latencies;
    private volatile @Nullable Job running;

    Sampler(
            IntFunction<InstanceBuilder> tree,
            @Nullable JobSpec spec,
            CompletableFuture<Void> stopped,
            Latencies latencies) {
        this.tree = tree;
        this.spec = spec;
        this.stopped = stopped;
        this.latencies = latencies;
        stopped.thenRun(this::cancelIfStopped);
    }

    /** Returns nothing if the sweep was stopped first. Rounds below 1 are warm-up. */
    Optional<Sample> take(Point point, int round) {
        if (stopped.isDone()) {
            return Optional.empty();
        }
        try {
            Sample sample = measure(point, round);
            return stopped.isDone() ? Optional.empty() : Optional.of(sample);
        } catch (CancellationException e) {
            return Optional.empty();
        } catch (TbonException | IllegalArgumentException e) {
            int exitCode = e instanceof TbonException ? JobResult.TBON_FAILED : BAD_SETTINGS;
            Sample.Failure failure = new Sample.Failure(exitCode, String.valueOf(e.getMessage()));
            return Optional.of(new Sample(point, round, null, 0, Map.of(), failure));
        }
    }

    private Sample measure(Point point, int round) {
        Map<Measure, Double> seconds = new EnumMap<>(Measure.class);
        Sample.Failure failure = null;
        int ranks = 0;
        System.gc(); // The trees before this one are not its cost.
        Instance instance = tree.apply(point.size())
                .size(point.size())
                .fanout(point.fanout())
                .start(stopped);
        try (instance) {
            if (spec != null) {
                ProgramOutput output = new ProgramOutput();
                JobResult result = runJob(instance, withPpn(spec, point.ppn()), output);
                ranks = result.ranks();
                failure = output.failureOf(result);
                seconds.putAll(jobTimes(result));
                seconds.putAll(output.mpiTimes());
            }
        }
        // Only the shutdown brings the other processes' histograms to the root.
        Timings timings = instance.overlay().timings();
        Histogram fences = timings.histogram(Phase.FENCE);
        if (fences.getTotalCount() > 0) {
            seconds.put(Measure.PMI_FENCE, fences.getValueAtPercentile(50) / 1e9);
        }
        seconds.putAll(treeTimes(instance));
        if (failure == null && !instance.unanswered().isEmpty()) {
            String reason = "brokers " + instance.unanswered() + " did not answer the shutdown";
            failure = new Sample.Failure(JobResult.TBON_FAILED, reason);
        }
        if (failure == null && round > 0 && !stopped.isDone()) {
            latencies.add(point, timings);
        }
        return new Sample(point, round, instance.layout(), ranks, seconds, failure);
    }

    private JobResult runJob(Instance instance, JobSpec toRun, ProgramOutput output) {
        try (Job job = instance.launch(toRun)) {
            running = job;
            cancelIfStopped();
            for (List<Output> batch = job.readOutput().join();
                    !batch.isEmpty();
                    batch = job.readOutput().join()) {
                batch.forEach(output::add);
            }
            return job.result().join();
        } finally {
            running = null;
        }
    }

    private void cancelIfStopped() {
        Job job = running;
        if (job != null && stopped.isDone()) {
            job.cancel();
        }
    }

    private static JobSpec withPpn(JobSpec spec, int ppn) {
        return ppn == 0 ? spec : spec.toBuilder().ranksPerBroker(ppn).build();
    }

    private static Map<Measure, Double> treeTimes(Instance instance) {
        Duration alloc = instance.duration(Phase.ALLOC);
        Duration uri = instance.duration(Phase.URI);
        Duration ready = instance.duration(Phase.READY);
        return Map.of(
                Measure.ALLOC, seconds(alloc),
                Measure.URI, seconds(uri),
                Measure.READY, seconds(ready),
                Measure.TOTAL, seconds(alloc.plus(uri).plus(ready)),
                Measure.SHUTDOWN, seconds(instance.duration(Phase.SHUTDOWN)));
    }

    private static Map<Measure, Double> jobTimes(JobResult result) {
        Map<Measure, Double> times = new EnumMap<>(Measure.class);
        times.put(Measure.JOB, seconds(result.totalTime()));
        if (!result.launchTime().isZero()) {
            times.put(Measure.LAUNCH, seconds(result.launchTime()));
        }
        return times;
    }

    static double seconds(Duration duration) {
        return duration.toNanos() / 1e9;
    }
}
