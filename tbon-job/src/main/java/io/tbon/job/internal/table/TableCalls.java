package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerLostException;
import io.tbon.BrokerSet;
import io.tbon.DeadlineException;
import io.tbon.Payload;
import io.tbon.Subscription;
import io.tbon.Threads;
import io.tbon.job.HostInventory;
import io.tbon.job.JobEvent;
import io.tbon.job.JobFilter;
import io.tbon.job.JobRecord;
import io.tbon.job.JobSummary;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.shared.HostInventoryCodec;
import io.tbon.job.internal.shared.JobEventCodec;
import io.tbon.job.internal.shared.JobFilterCodec;
import io.tbon.job.internal.shared.JobRecordCodec;
import io.tbon.job.internal.shared.JobSummaryCodec;
import io.tbon.job.internal.store.Hold;
import io.tbon.job.internal.store.KeptOutput;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.store.StoredJobCodec;
import io.tbon.job.internal.table.TableMessages.DrainOrder;
import io.tbon.job.internal.table.TableMessages.DrainStep;
import io.tbon.job.internal.table.TableMessages.HoldChange;
import io.tbon.job.internal.table.TableMessages.JobEnd;
import io.tbon.job.internal.table.TableMessages.JobIds;
import io.tbon.job.internal.table.TableMessages.JobWatch;
import io.tbon.job.internal.table.TableMessages.Loads;
import io.tbon.job.internal.table.TableMessages.OutputNews;
import io.tbon.job.internal.table.TableMessages.Submission;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The asking side of the job table. Any thread may call it. A call waits for a root that is away, and cancelling its future ends it. */
public final class TableCalls {
    private static final Duration PATIENCE_OF_A_LOOK = Duration.ofSeconds(2);
    private static final Duration PATIENCE_TO_CATCH_UP = Duration.ofMillis(500);
    private static final Duration BEFORE_RETRY = Duration.ofMillis(20);

    private TableCalls() {}

    /** Gives up on a call that only looks, after 2 seconds, with a {@link DeadlineException} that names the root. */
    public static <T> CompletableFuture<T> briefly(Broker from, CompletableFuture<T> call) {
        Subscription timer = from.schedule(
                PATIENCE_OF_A_LOOK,
                () -> call.completeExceptionally(new DeadlineException(
                        BrokerText.describe(from.overlay(), 0) + ", which has the job table, did not answer")));
        call.whenComplete((answer, error) -> timer.close());
        return call;
    }

    /** Gives the job's id. */
    public static CompletableFuture<Long> submit(Broker from, Submission first) {
        return ask(
                from,
                TableMessages.SUBMIT,
                again -> SubmissionCodec.encode(
                        again ? new Submission(first.origin(), 0, first.spec(), first.detached(), true) : first),
                Payload::asLong);
    }

    public static CompletableFuture<?> end(Broker from, JobEnd end) {
        return ask(from, TableMessages.END, JobEndCodec.encode(end), Payload::isEmpty);
    }

    /** Completes when the table has read what this broker has sent it, or soon in any case. */
    public static CompletableFuture<Boolean> catchUp(Broker from) {
        return from.request(0, TableMessages.LAST_EVENT, Payload.EMPTY, PATIENCE_TO_CATCH_UP)
                .handle((answer, late) -> late == null);
    }

    /** Gives the job's holds, or nothing if a broker of the map is leaving. */
    public static CompletableFuture<Optional<List<Hold>>> hold(Broker from, HoldChange change) {
        return ask(
                from,
                TableMessages.HOLD,
                HoldChangeCodec.encode(change),
                answer -> answer.isEmpty()
                        ? Optional.empty()
                        : Optional.of(HoldsCodec.decode(answer).holds()));
    }

    public static CompletableFuture<Loads> loads(Broker from, long job) {
        return ask(from, TableMessages.LOADS, Payload.of(job), LoadsCodec::decode);
    }

    public static CompletableFuture<?> keepOutput(Broker from, long job, KeptOutput output) {
        return ask(from, TableMessages.OUTPUT, OutputNewsCodec.encode(new OutputNews(job, output)), Payload::isEmpty);
    }

    /** Gives the job once it has reached the state, or nothing if there is no such job. */
    public static CompletableFuture<Optional<StoredJob>> watch(Broker from, long job, JobRecord.State state) {
        return ask(
                from,
                TableMessages.WATCH,
                JobWatchCodec.encode(new JobWatch(job, state)),
                answer -> answer.isEmpty() ? Optional.empty() : Optional.of(StoredJobCodec.decode(answer)));
    }

    public static CompletableFuture<List<JobRecord>> await(Broker from, List<Long> ids) {
        return ask(from, TableMessages.AWAIT, JobIdsCodec.encode(new JobIds(ids)), JobRecordCodec::decodeAll);
    }

    public static CompletableFuture<List<Long>> open(Broker from) {
        return ask(from, TableMessages.OPEN, Payload.EMPTY, answer -> JobIdsCodec.decode(answer)
                .ids());
    }

    public static CompletableFuture<List<Long>> cancel(Broker from, List<Long> ids) {
        return ask(from, TableMessages.CANCEL, JobIdsCodec.encode(new JobIds(ids)), answer -> JobIdsCodec.decode(answer)
                .ids());
    }

    public static CompletableFuture<List<JobRecord>> history(Broker from, JobFilter filter) {
        return ask(from, TableMessages.HISTORY, JobFilterCodec.encode(filter), JobRecordCodec::decodeAll);
    }

    public static CompletableFuture<List<JobSummary>> running(Broker from) {
        return ask(from, TableMessages.RUNNING, Payload.EMPTY, JobSummaryCodec::decodeAll);
    }

    public static CompletableFuture<List<String>> stagedVersions(Broker from) {
        return ask(from, TableMessages.STAGED, Payload.EMPTY, answer -> StagedVersionsCodec.decode(answer)
                .versions());
    }

    public static CompletableFuture<List<JobEvent>> events(Broker from, long after) {
        return ask(from, TableMessages.EVENTS, Payload.of(after), JobEventCodec::decodeAll);
    }

    public static CompletableFuture<Long> lastEvent(Broker from) {
        return ask(from, TableMessages.LAST_EVENT, Payload.EMPTY, Payload::asLong);
    }

    public static CompletableFuture<List<HostInventory>> inventory(Broker from) {
        return ask(from, TableMessages.INVENTORY, Payload.EMPTY, HostInventoryCodec::decodeAll);
    }

    public static CompletableFuture<Void> drain(Broker from, DrainStep step, BrokerSet brokers, String reason) {
        return TableCalls.<Void>ask(
                from,
                TableMessages.DRAIN,
                DrainOrderCodec.encode(new DrainOrder(step, brokers, reason)),
                answer -> null);
    }

    private static <T extends @Nullable Object> CompletableFuture<T> ask(
            Broker from, String topic, Payload message, Function<Payload, T> decoder) {
        return ask(from, topic, again -> message, decoder);
    }

    /** The result is a future of the tree's own, so waiting for it on the loop thread throws. */
    private static <T extends @Nullable Object> CompletableFuture<T> ask(
            Broker from, String topic, Function<Boolean, Payload> message, Function<Payload, T> decoder) {
        CompletableFuture<Payload> first = from.request(0, topic, message.apply(false), Broker.NO_DEADLINE);
        CompletableFuture<T> result = first.newIncompleteFuture();
        follow(from, first, () -> from.request(0, topic, message.apply(true), Broker.NO_DEADLINE), decoder, result);
        return result;
    }

    private static <T extends @Nullable Object> void follow(
            Broker from,
            CompletableFuture<Payload> attempt,
            Supplier<CompletableFuture<Payload>> again,
            Function<Payload, T> decoder,
            CompletableFuture<T> result) {
        result.whenComplete((value, cancelled) -> attempt.cancel(false));
        attempt.whenComplete((answer, error) -> {
            if (error instanceof BrokerLostException && from.overlay().awaitsRoot()) {
                from.schedule(BEFORE_RETRY, () -> {
                    if (!result.isDone()) {
                        follow(from, again.get(), again, decoder, result);
                    }
                });
            } else if (error != null) {
                String why = Threads.explain(error);
                result.completeExceptionally(
                        why.startsWith(TableMessages.REFUSED)
                                ? new IllegalArgumentException(why.substring(TableMessages.REFUSED.length()))
                                : error);
            } else {
                try {
                    result.complete(decoder.apply(answer));
                } catch (RuntimeException unreadable) {
                    result.completeExceptionally(unreadable);
                }
            }
        });
    }
}
