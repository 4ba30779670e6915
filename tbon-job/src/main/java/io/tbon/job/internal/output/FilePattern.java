package io.tbon.job.internal.output;

import io.tbon.job.JobSpec;
import io.tbon.job.internal.shared.RawText;

/** The names of a job's output files. Paths are strings of one char a byte. Any thread may use it. */
public final class FilePattern {
    private final JobSpec spec;
    private final String pattern;

    public FilePattern(JobSpec spec) {
        this.spec = spec;
        pattern = RawText.of(spec.outputFiles());
    }

    /** Returns the job with its id in place of {@code %j}. */
    public static JobSpec forJob(JobSpec spec, long id) {
        if (spec.outputFiles().isEmpty()) {
            return spec;
        }
        String pattern = RawText.of(spec.outputFiles())
                .replace("%%", "\0")
                .replace("%j", Long.toString(id))
                .replace("\0", "%%");
        return spec.toBuilder().outputFiles(RawText.bytes(pattern)).build();
    }

    /** Returns whether each rank has a file of its own. */
    public boolean isPerRank() {
        return !expand(0).equals(expand(1));
    }

    /** Returns whether all ranks share one file. */
    public boolean isShared() {
        return !pattern.isEmpty() && !isPerRank();
    }

    public String path(int rank) {
        return RawText.of(spec.resolve(RawText.bytes(expand(rank))));
    }

    private String expand(int rank) {
        // No path holds a NUL, so one can stand in for the escaped sign.
        return pattern.replace("%%", "\0").replace("%r", Integer.toString(rank)).replace('\0', '%');
    }
}
