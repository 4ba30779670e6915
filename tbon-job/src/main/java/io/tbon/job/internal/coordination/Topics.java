package io.tbon.job.internal.coordination;

import io.tbon.Payload;
import io.tbon.PayloadWriter;

/**
 * The messages of the service. Each starts with an id, which holds the launching broker in its upper half: a job's on the
 * way to the launcher, and one {@link World}'s on the way from it.
 */
final class Topics {
    static final String SERVICE = "job";

    // From the launcher, before a job that needs its hosts' topologies.
    static final String SLOTS = "job.slots";
    static final String MAP = "job.map";

    // From the launcher to each process with ranks, in this order. STARTED and DELIVERED go only to one that was slow.
    static final String LAUNCH = "job.launch";
    static final String STARTED = "job.started";
    static final String ENDED = "job.ended";
    static final String DELIVERED = "job.delivered";
    static final String DISPOSE = "job.dispose";

    // From the launcher, at any time between those.
    static final String SIGNAL = "job.signal";
    static final String HURRY = "job.hurry";
    static final String REPORT = "job.report";
    static final String BACKTRACE = "job.backtrace";
    static final String INPUT = "job.input";
    static final String DESERTED = "job.deserted";
    static final String SURVIVE = "job.survive";

    // To the launcher.
    static final String RANKS = "job.ranks";
    static final String STACKS = "job.stacks";
    static final String OUTPUT = "job.output";
    static final String FAILED = "job.failed";
    static final String DEPARTED = "job.departed";
    static final String DIED = "job.died";
    static final String NEVER_JOINED = "job.unjoined";
    static final String SPAWN = "job.spawn";
    static final String UNSUPPORTED = "job.unsupported";
    static final String CANCEL = "job.cancel";
    static final String KILL = "job.kill";
    static final String DETACH = "job.detach";

    // To the history of the launcher's process, or to the root's copy of it.
    static final String FIND = "job.find";
    static final String READ = "job.read";
    static final String AWAIT = "job.await";
    static final String EXITS = "job.exits";
    static final String COPY = "job.copy";

    // To every process, and about no job.
    static final String HISTORY = "job.history";
    static final String DRAIN = "job.drain";
    static final String IDLE = "job.idle";
    static final String LIST = "job.list";
    static final String SUSPEND = "job.suspend";

    private Topics() {}

    static PayloadWriter about(long job) {
        return Payload.writer().putLong(job);
    }

    static long jobId(int launcher, int sequence) {
        return (long) launcher << Integer.SIZE | Integer.toUnsignedLong(sequence);
    }

    static int launcherOf(long job) {
        return (int) (job >> Integer.SIZE);
    }
}
