package io.tbon.job.internal.table;

import io.tbon.LimitException;
import io.tbon.Payload;
import io.tbon.Request;
import io.tbon.internal.shared.HeapLimit;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSpec;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.store.Demand;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.PackedSpec;
import io.tbon.job.internal.table.TableMessages.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes new jobs into the table, or refuses them. */
final class JobIntake {
    private static final int MAX_QUEUED = 200_000;
    private static final int HEAP_BYTES_PER_JOB = 1000;
    private static final int SHARED_ENVIRONMENTS = 16;

    private final JobTable table;
    private final AtomicLong lastId;
    /** The latest first. */
    private final List<Payload> environments = new ArrayList<>();

    JobIntake(JobTable table, AtomicLong lastId) {
        this.table = table;
        this.lastId = lastId;
    }

    void submit(Request request, Submission submission) {
        JobSpec spec = submission.spec();
        table.census.wantPartsOf(spec);
        if (spec.queued() || (!table.ledger.isEmpty() && !Demand.of(spec).isOnlySlots())) {
            table.census.wantFacts();
        }
        AtomicBoolean givenUp = new AtomicBoolean();
        request.onCancel(() -> givenUp.set(true));
        table.census.whenComplete(() -> {
            if (!givenUp.get()) {
                TableService.guard(request, () -> lookUp(request, submission, givenUp));
            }
        });
    }

    /** Few launches need the history: those with a key, those that were sent again, and those that come after other jobs. */
    private void lookUp(Request request, Submission submission, AtomicBoolean givenUp) {
        String identity = submission.origin().identity();
        boolean mayRepeat = submission.again() || !submission.origin().key().isEmpty();
        if (!mayRepeat && submission.spec().after().isEmpty()) {
            admit(request, submission, List.of(), givenUp);
            return;
        } else if (answerIfKnown(request, identity)) {
            return;
        }
        CompletableFuture<Void> done = table.writer
                .read(store -> Optional.ofNullable(mayRepeat ? store.find(identity) : null))
                .thenCombine(TableReader.lookUp(table, submission.spec().after()), (first, earlier) -> {
                    if (first.isPresent()) {
                        request.reply(Payload.of(first.get().record().id()));
                    } else if (!givenUp.get() && !answerIfKnown(request, identity)) {
                        admit(
                                request,
                                submission,
                                earlier.stream().map(Supplier::get).toList(),
                                givenUp);
                    }
                    return null;
                });
        TableService.guard(request, done);
    }

    private boolean answerIfKnown(Request request, String identity) {
        Row row = table.row(identity);
        if (row != null) {
            table.writer.afterAttempt(failure -> answer(request, row, failure));
        }
        return row != null;
    }

    private void admit(Request request, Submission submission, List<JobRecord> earlier, AtomicBoolean givenUp) {
        JobSpec spec = submission.spec();
        int origin = submission.origin().broker();
        if (!submission.detached() && table.drains.isLeaving(origin)) {
            throw new IllegalArgumentException(BrokerText.describe(table.root.overlay(), origin)
                    + " is leaving, and this job would end with it; detach the job, or launch it from another host");
        }
        Hold draft = spec.queued() ? null : table.placer.place(0, spec, origin);
        int ranks = draft != null ? draft.map().size() : checkQueued(spec, origin);
        long id = submission.id() != 0 ? submission.id() : lastId.incrementAndGet();
        Row row = Row.submitted(id, submission, table.lifeOf(origin), ranks, share(PackedSpec.of(spec)), table.now());
        table.add(row);
        table.writer.afterAttempt(failure -> {
            if (failure != null) {
                table.drop(row);
            } else if (givenUp.get()) {
                withdraw(table, row);
            }
            answer(request, row, failure);
        });
        if (draft != null) {
            table.start(
                    row,
                    new Hold(id, draft.map(), draft.demand(), draft.gpus(), draft.pending()),
                    table.placer.warning(draft));
        } else {
            earlier.stream()
                    .filter(JobRecord::failed)
                    .findFirst()
                    .ifPresentOrElse(
                            failed -> table.callOff(row, JobTable.comesAfterFailure(failed)), () -> table.enqueue(row));
        }
    }

    /** A job with a key stays, since its caller's next try is to find it. */
    static void withdraw(JobTable table, Row row) {
        if (row.origin.key().isEmpty() && !row.sent) {
            row.cancelled = true;
            table.callOff(row, "its caller gave it up before it had an id");
        }
    }

    private static void answer(Request request, Row row, @Nullable String failure) {
        if (row.stored) {
            request.reply(Payload.of(row.id));
        } else {
            request.fail("cannot store a new job: " + (failure == null ? "the disk failed a moment ago" : failure));
        }
    }

    /** Returns the job's ranks. */
    private int checkQueued(JobSpec spec, int origin) {
        if (table.queuedJobs() >= MAX_QUEUED) {
            throw new LimitException("the queue is full: it holds " + MAX_QUEUED + " jobs");
        }
        HeapLimit.require(
                4 * (table.queuedBytes() + (long) HEAP_BYTES_PER_JOB * table.queuedJobs()),
                "a queue of more than " + table.queuedJobs() + " such jobs");
        int ranks = JobLayout.map(table.root, origin, spec).size();
        new Fit(table.root, table.ledger, spec, origin).checkPossible();
        return ranks;
    }

    private PackedSpec share(PackedSpec spec) {
        int known = environments.indexOf(spec.environment());
        Payload environment = known < 0 ? spec.environment() : environments.remove(known);
        environments.add(0, environment);
        if (environments.size() > SHARED_ENVIRONMENTS) {
            environments.remove(SHARED_ENVIRONMENTS);
        }
        return new PackedSpec(spec.rest(), environment);
    }
}
