package io.tbon.pmi.internal.libpmix;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.Threads;
import io.tbon.pmi.internal.libpmix.PmixCall.Kind;
import io.tbon.pmi.internal.shared.SpawnRequestCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The functions by which libpmix calls its host, in the slots of {@code pmix_server_module_t}. They run on libpmix's thread,
 * copy what they are given and pass it to the broker. Arguments that a callback does not need are left off its end.
 */
final class UpcallTable {
    /** More than any version has, since libpmix copies the whole of its own idea of the table. */
    private static final int SLOTS = 64;

    interface RankCallback extends Callback {
        int invoke(Pointer proc);
    }

    interface FinalizedCallback extends Callback {
        int invoke(Pointer proc, @Nullable Pointer object, Pointer answer, @Nullable Pointer context);
    }

    interface AbortCallback extends Callback {
        int invoke(Pointer proc, @Nullable Pointer object, int status, @Nullable Pointer message);
    }

    interface LogCallback extends Callback {
        void invoke(
                @Nullable Pointer proc,
                @Nullable Pointer data,
                long dataCount,
                @Nullable Pointer directives,
                long directiveCount,
                @Nullable Pointer answer,
                @Nullable Pointer context);
    }

    interface FenceCallback extends Callback {
        int invoke(
                Pointer procs,
                long procCount,
                @Nullable Pointer info,
                long infoCount,
                @Nullable Pointer data,
                long dataBytes,
                Pointer answer,
                @Nullable Pointer context);
    }

    interface InfoCallback extends Callback {
        int invoke(Pointer proc, @Nullable Pointer info, long infoCount, Pointer answer, @Nullable Pointer context);
    }

    interface KeysCallback extends Callback {
        int invoke(
                Pointer proc,
                @Nullable Pointer keys,
                @Nullable Pointer info,
                long infoCount,
                Pointer answer,
                @Nullable Pointer context);
    }

    interface SpawnCallback extends Callback {
        int invoke(
                Pointer proc,
                @Nullable Pointer info,
                long infoCount,
                Pointer apps,
                long appCount,
                Pointer answer,
                @Nullable Pointer context);
    }

    interface ConnectCallback extends Callback {
        int invoke(
                Pointer procs,
                long procCount,
                @Nullable Pointer info,
                long infoCount,
                Pointer answer,
                @Nullable Pointer context);
    }

    interface GroupCallback extends Callback {
        int invoke(
                int operation,
                String name,
                Pointer procs,
                long procCount,
                @Nullable Pointer info,
                long infoCount,
                Pointer answer,
                @Nullable Pointer context);
    }

    private final PmixLink broker;
    private final Set<String> registered;
    private final Pointer table = Layouts.allocate((long) SLOTS * Native.POINTER_SIZE);
    private final List<Callback> callbacks = new ArrayList<>();

    /** The fetches that the broker has not answered, each with the job whose data it wants. */
    private final Map<CompletableFuture<PmixCall>, String> fetches = new ConcurrentHashMap<>();

    /** The set has the jobs that libpmix knows of. */
    UpcallTable(PmixLink broker, Set<String> registered) {
        this.broker = broker;
        this.registered = registered;
        addRankCalls();
        addNameCalls();
        addDynamicCalls();
    }

    Pointer table() {
        return table;
    }

    /** Call it before libpmix forgets a job, since that drops the gets which wait for the job's data without telling their ranks. */
    synchronized void forget(String job) {
        fetches.forEach((answer, owner) -> {
            if (owner.equals(job)) {
                answer.complete(PmixCall.answer(PmixStatus.UNREACHABLE));
            }
        });
        registered.remove(job);
    }

    private void addRankCalls() {
        set(1, (FinalizedCallback)
                (proc, object, answer, context) -> pass(() -> call(Kind.FINALIZED, proc, 1), answer, context));
        set(2, (AbortCallback) (proc, object, status, message) -> pass(
                () -> call(Kind.ABORT, proc, 1)
                        .withNumber(status)
                        .withText(Layouts.readString(message).text()),
                null,
                null));
        set(3, (FenceCallback) (procs, procCount, info, infoCount, data, dataBytes, answer, context) ->
                pass(() -> call(Kind.FENCE, procs, procCount).withData(take(data, dataBytes)), answer, context));
        set(4, (InfoCallback)
                (proc, info, infoCount, answer, context) -> pass(() -> call(Kind.FETCH, proc, 1), answer, context));
        set(17, (LogCallback) (proc, data, dataCount, directives, directiveCount, answer, context) ->
                pass(() -> call(Kind.LOG, proc, 1).withInfos(Layouts.readInfos(data, dataCount)), answer, context));
    }

    private void addNameCalls() {
        set(5, (InfoCallback) (proc, info, infoCount, answer, context) ->
                pass(() -> call(Kind.PUBLISH, proc, 1).withInfos(Layouts.readInfos(info, infoCount)), answer, context));
        set(6, (KeysCallback) (proc, keys, info, infoCount, answer, context) -> pass(
                () -> call(Kind.LOOKUP, proc, 1).withData(keys(keys)).withInfos(Layouts.readInfos(info, infoCount)),
                answer,
                context));
        set(7, (KeysCallback) (proc, keys, info, infoCount, answer, context) ->
                pass(() -> call(Kind.UNPUBLISH, proc, 1).withData(keys(keys)), answer, context));
    }

    private void addDynamicCalls() {
        set(8, (SpawnCallback) (proc, info, infoCount, apps, appCount, answer, context) -> pass(
                () -> call(Kind.SPAWN, proc, 1)
                        .withData(SpawnRequestCodec.encode(
                                SpawnArguments.read(Layouts.readInfos(info, infoCount), apps, appCount))),
                answer,
                context));
        set(9, (ConnectCallback) (procs, procCount, info, infoCount, answer, context) ->
                pass(() -> call(Kind.CONNECT, procs, procCount), answer, context));
        set(10, (ConnectCallback) (procs, procCount, info, infoCount, answer, context) ->
                pass(() -> call(Kind.DISCONNECT, procs, procCount), answer, context));
        set(18, (RankCallback) proc -> {
            pass(() -> call(Kind.ALLOCATE, proc, 1), null, null);
            return PmixStatus.NOT_SUPPORTED;
        });
        set(25, (GroupCallback) (operation, name, procs, procCount, info, infoCount, answer, context) -> {
            PmixCall group = call(Kind.GROUP, procs, procCount)
                    .withNumber(operation)
                    .withText(name)
                    .withInfos(Layouts.readInfos(info, infoCount));
            // Promised a later answer, libpmix 5.0 would ask again, and then free the operation twice.
            boolean endsLocalGroup = operation != PmixCall.CONSTRUCT_GROUP && group.info("pmix.grp.lcl") != null;
            return endsLocalGroup ? PmixStatus.DONE : pass(() -> group, answer, context);
        });
    }

    private void set(int slot, Callback callback) {
        callbacks.add(callback);

        table.setPointer((long) slot * Native.POINTER_SIZE, CallbackReference.getFunctionPointer(callback));
    }

    /** Gives the status for libpmix. JNA would only print what an upcall throws, and report success. */
    @SuppressWarnings("CollectionUndefinedEquality") // A future equals only itself, which is what is meant.
    private synchronized int pass(Supplier<PmixCall> upcall, @Nullable Pointer function, @Nullable Pointer context) {
        try {
            PmixCall call = upcall.get();
            if (!isWanted(call)) {
                return PmixStatus.NOT_FOUND;
            }
            // The answer has its taker before it is asked for, so that it is never given inside the upcall.
            CompletableFuture<PmixCall> answer = new CompletableFuture<>();
            if (function != null) {
                answer.thenAccept(given -> give(call, given, new Answer(function, context)))
                        .exceptionally(fault -> {
                            report(fault);
                            return null;
                        });
            }
            if (call.kind() == Kind.FETCH) {
                fetches.put(answer, call.proc().namespace());
                answer.whenComplete((given, failure) -> fetches.remove(answer));
            }
            broker.ask(call, answer);
            return PmixStatus.SUCCESS;
        } catch (RuntimeException | Error e) {
            report(e);
            return PmixStatus.ERROR;
        }
    }

    /** What an answer would point to goes with the last of the call's jobs. */
    private void give(PmixCall call, PmixCall answer, Answer taker) {
        if (isWanted(call)) {
            taker.give(call.kind(), answer);
        }
    }

    /** Whether libpmix knows one of the call's jobs. It also logs in its own name. */
    private boolean isWanted(PmixCall call) {
        boolean wanted = call.kind() == Kind.LOG;
        for (PmixProc proc : call.procs()) {
            wanted |= registered.contains(proc.namespace());
        }
        return wanted;
    }

    private void report(Throwable fault) {
        broker.ask(PmixCall.of(Kind.FAULT).withText(Threads.explain(fault)));
    }

    private static PmixCall call(Kind kind, @Nullable Pointer procs, long count) {
        return PmixCall.of(kind, Layouts.readProcs(procs, count));
    }

    /** Of all the arguments of upcalls, only a fence's data is the host's to free. */
    private static Payload take(@Nullable Pointer data, long lengthBytes) {
        Payload copy = Layouts.readBytes(data, lengthBytes);
        if (data != null) {
            Layouts.free(data);
        }
        return copy;
    }

    private static Payload keys(@Nullable Pointer keys) {
        PayloadWriter out = Payload.writer();
        for (Payload key : Layouts.readStrings(keys)) {
            out.putPayload(key);
        }
        return out.build();
    }
}
