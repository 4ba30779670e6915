package io.tbon.job;

import io.tbon.Payload;
import io.tbon.Threads;
import io.tbon.job.internal.output.Redirector;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.CompletionException;

/**
 * Where the reader of a job puts its two streams. Unlike {@link JobSpecBuilder#outputFiles}, all files are written by the
 * reader, so no host needs to share them. It is immutable, for any thread.
 *
 * <p>In a pattern, {@code %r} is the rank, {@code %3r} the same with zeros in front to make three digits, {@code %j} the job's id, and {@code %%}
 * a percent sign. Missing directories are made. Patterns that lead to the same file share it.
 *
 * @param stdout the pattern of the files for standard output, or empty for the reader's own
 * @param stderr the same for standard error
 * @param tee whether the reader's own streams get what the files do
 * @param timestamps whether each line starts with the time at which it was read
 * @param hosts each rank's host, or none. With them {@code %h} is the host, and {@code %n} or {@code %3n} its number in the order of the ranks.
 */
public record Redirection(Payload stdout, Payload stderr, boolean tee, boolean timestamps, List<String> hosts) {
    /** Throws {@link IllegalArgumentException} for a pattern with any other escape. */
    public Redirection {
        hosts = List.copyOf(hosts);
        Redirector.check(Words.check(stdout, "an output pattern"), hosts);
        Redirector.check(Words.check(stderr, "an output pattern"), hosts);
    }

    /** One whose patterns name no host. */
    public Redirection(Payload stdout, Payload stderr, boolean tee, boolean timestamps) {
        this(stdout, stderr, tee, timestamps, List.of());
    }

    /**
     * Does what {@link Job#await} does. A file that one rank has to itself gets its bytes unchanged, if the job was built
     * with {@link JobSpecBuilder#lineBreaks} off.
     */
    public JobResult await(Job job, OutputStream out, OutputStream err) {
        try (job;
                Redirector redirector = new Redirector(this, job.id(), out, err)) {
            redirector.touch(1);
            List<Output> batch = job.readOutput().join();
            while (!batch.isEmpty()) {
                redirector.write(batch);
                batch = job.readOutput().join();
            }
            JobResult result = job.result().join();
            redirector.touch(result.launchTime().isZero() ? 0 : result.ranks());
            return result;
        } catch (IOException e) {
            return job.result().join().afterOutputFailed(e);
        } catch (CompletionException e) {
            return job.result().join().afterOutputLost(Threads.explain(e));
        }
    }
}
