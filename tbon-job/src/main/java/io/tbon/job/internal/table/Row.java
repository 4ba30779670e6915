package io.tbon.job.internal.table;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.job.JobRecord;
import io.tbon.job.JobResult;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.PackedSpec;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.table.TableMessages.Submission;
import io.tbon.pmi.RankMap;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job in the table's memory: from its submission until its end is stored. */
final class Row {
    private static final int MAX_COMMAND_CHARS = 1000;

    final long id;
    final StoredJob.Origin origin;

    JobRecord record;
    int leader;
    long life;
    List<Hold> holds;
    Payload ranks;
    KeptOutput output;

    /** Null once its leader has it, or it has ended. */
    @Nullable
    PackedSpec spec;

    /** Whether the store has it, and so whether anyone may learn its id. */
    boolean stored;
    /** Whether its leader has been sent it, by this root or perhaps by an earlier one. */
    boolean sent;
    /** Whether its leader is known to have it. */
    boolean led;
    /** Whether its end has been written, or that was tried. */
    boolean settled;
    /** Whether a user has asked to end it. */
    boolean cancelled;
    /** Whether this root took it, and so has known every host that it was taken for. */
    boolean takenHere;
    /** Known while it is ready to start. */
    Scope scope = Scope.ALL;
    /** How many of the jobs that it comes after have not ended. */
    int awaited;

    Row(StoredJob job, @Nullable PackedSpec spec) {
        this.spec = spec;
        id = job.record().id();
        origin = job.origin();
        record = job.record();
        leader = job.leader();
        life = job.life();
        holds = job.holds();
        ranks = job.ranks();
        output = job.output();
    }

    static Row submitted(long id, Submission submission, long life, int ranks, PackedSpec packed, Instant now) {
        JobSpec spec = submission.spec();
        String command = spec.mock() ? "(mock)" : spec.programs().get(0).toString();
        JobRecord record = new JobRecord(
                id,
                command.substring(0, Math.min(command.length(), MAX_COMMAND_CHARS)),
                ranks,
                BrokerSet.EMPTY,
                now,
                submission.detached(),
                Optional.empty(),
                spec.name(),
                Optional.empty(),
                Optional.empty());
        int leader = submission.detached()
                ? StoredJob.NO_LEADER
                : submission.origin().broker();
        Row row = new Row(
                new StoredJob(record, submission.origin(), leader, life, List.of(), Payload.EMPTY, KeptOutput.NONE),
                packed);
        row.takenHere = true;
        return row;
    }

    JobSpec spec() {
        return Objects.requireNonNull(spec).unpack();
    }

    /** Returns the specification without its environment. */
    JobSpec needs() {
        return Objects.requireNonNull(spec).withoutEnvironment();
    }

    boolean isQueued() {
        return record.state() == JobRecord.State.QUEUED;
    }

    boolean hasEnded() {
        return record.result().isPresent();
    }

    /** Returns whether a reader may be told that it is in this state, or past it. */
    boolean hasReached(JobRecord.State state) {
        return switch (state) {
            case QUEUED -> !(sent && !led) || settled;
            case RUNNING -> led || settled;
            case ENDED -> settled;
        };
    }

    StoredJob snapshot() {
        return new StoredJob(record, origin, leader, life, holds, ranks, output);
    }

    void start(Hold hold, Instant now) {
        holds = List.of(hold);
        change(hold.map(), null, now, null);
    }

    /** The first ranks have another map than they were given, since their hosts have counted their parts. */
    void remap(RankMap map) {
        change(map, null, record.started().orElse(null), null);
    }

    void end(JobResult result, Instant when) {
        JobResult brief = new JobResult(
                result.exitCode(),
                result.cause(),
                result.ranks(),
                result.launchTime(),
                result.totalTime(),
                List.of(),
                result.checkedValues());
        holds = List.of();
        spec = null;
        change(null, brief, record.started().orElse(null), when);
    }

    private void change(
            @Nullable RankMap map, @Nullable JobResult result, @Nullable Instant started, @Nullable Instant ended) {
        record = new JobRecord(
                id,
                record.command(),
                map == null ? record.ranks() : map.size(),
                map == null ? record.brokers() : map.brokers(),
                record.launched(),
                record.detached(),
                Optional.ofNullable(result),
                record.name(),
                Optional.ofNullable(started),
                Optional.ofNullable(ended));
    }
}
