package io.tbon.pmi.internal.pmix;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The table of functions by which libpmix calls its host. They run on libpmix's thread, copy what they are given, and
 * answer later from another. C cannot keep a Java callback alive, so this object lives as long as the library.
 */
final class Upcalls {
    /** More than any version has, since libpmix copies the whole of its own idea of the table. */
    private static final int SLOTS = 64;

    /** A job, as libpmix sees it. */
    interface Namespace {
        void connected(int rank);

        void finalized(int rank);

        /** The rank waits until the result completes. */
        CompletableFuture<Void> aborted(int rank, int exitCode, String message);

        /** Gives every node's data. The ranks may be the one value {@link Libpmix#ALL_RANKS}. */
        CompletableFuture<ByteBuffer> fence(int[] ranks, byte[] data);

        CompletableFuture<ByteBuffer> fetch(int rank);
    }

    interface RankCallback extends Callback {
        int invoke(Pointer proc);
    }

    interface AbortCallback extends Callback {
        int invoke(
                Pointer proc,
                @Nullable Pointer object,
                int status,
                @Nullable String message,
                @Nullable Pointer procs,
                long procCount,
                Pointer answer,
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

    interface FetchCallback extends Callback {
        int invoke(Pointer proc, @Nullable Pointer info, long infoCount, Pointer answer, @Nullable Pointer context);
    }

    interface ReleaseCallback extends Callback {
        void invoke(Pointer data);
    }

    private final Map<String, Namespace> namespaces;
    private final Memory table = new Memory((long) SLOTS * Native.POINTER_SIZE);
    private final ReleaseCallback release = data -> Native.free(Pointer.nativeValue(data));

    /** In the order of {@code pmix_server_module_t}. Arguments that a callback does not need are left off its end. */
    private final List<Callback> callbacks = List.of(
            (RankCallback) this::connected,
            (RankCallback) this::finalized,
            (AbortCallback) (proc, object, status, message, procs, procCount, answer, context) ->
                    abort(proc, status, message, answer, context),
            (FenceCallback) (procs, procCount, info, infoCount, data, dataBytes, answer, context) ->
                    fence(procs, (int) procCount, Libpmix.copy(data, dataBytes), answer, context),
            (FetchCallback) (proc, info, infoCount, answer, context) -> fetch(proc, answer, context));

    Upcalls(Map<String, Namespace> namespaces) {
        this.namespaces = namespaces;
        table.clear();
        for (int slot = 0; slot < callbacks.size(); slot++) {
            table.setPointer(
                    (long) slot * Native.POINTER_SIZE, CallbackReference.getFunctionPointer(callbacks.get(slot)));
        }
    }

    Pointer table() {
        return table;
    }

    private int connected(Pointer proc) {
        Namespace job = jobOf(proc);
        if (job != null) {
            job.connected(Libpmix.rankOf(proc));
        }
        return Libpmix.DONE;
    }

    private int finalized(Pointer proc) {
        Namespace job = jobOf(proc);
        if (job != null) {
            job.finalized(Libpmix.rankOf(proc));
        }
        return Libpmix.DONE;
    }

    private int abort(Pointer proc, int status, @Nullable String message, Pointer answer, @Nullable Pointer context) {
        Namespace job = jobOf(proc);
        if (job == null) {
            return Libpmix.DONE;
        }
        Function function = Function.getFunction(answer);
        job.aborted(Libpmix.rankOf(proc), status, message == null || message.equals("N/A") ? "" : message)
                .thenRun(() -> function.invokeVoid(new Object[] {Libpmix.SUCCESS, context}));
        return Libpmix.SUCCESS;
    }

    private int fence(Pointer procs, int procCount, byte[] data, Pointer answer, @Nullable Pointer context) {
        Namespace job = jobOf(procs);
        if (job == null) {
            return Libpmix.NOT_FOUND;
        }
        int[] ranks = new int[procCount];
        for (int i = 0; i < procCount; i++) {
            Pointer proc = procs.share((long) i * Libpmix.PROC_BYTES);
            if (!Libpmix.namespaceOf(proc).equals(Libpmix.namespaceOf(procs))) {
                return Libpmix.NOT_SUPPORTED;
            }
            ranks[i] = Libpmix.rankOf(proc);
        }
        return answerLater(job.fence(ranks, data), answer, context);
    }

    private int fetch(Pointer proc, Pointer answer, @Nullable Pointer context) {
        Namespace job = jobOf(proc);
        return job == null ? Libpmix.NOT_FOUND : answerLater(job.fetch(Libpmix.rankOf(proc)), answer, context);
    }

    /** The answer only queues an event for libpmix's thread, so any thread may give it. */
    private int answerLater(CompletableFuture<ByteBuffer> result, Pointer answer, @Nullable Pointer context) {
        Function function = Function.getFunction(answer);
        result.whenComplete((bytes, failure) -> {
            long lengthBytes = failure == null ? bytes.remaining() : 0;
            long address = lengthBytes == 0 ? 0 : Native.malloc(lengthBytes);
            if (address == 0) {
                int status = failure == null && lengthBytes == 0 ? Libpmix.SUCCESS : Libpmix.UNREACHABLE;
                function.invokeVoid(new Object[] {status, null, 0L, context, null, null});
            } else {
                Pointer data = new Pointer(address);
                data.getByteBuffer(0, lengthBytes).put(bytes);
                function.invokeVoid(new Object[] {Libpmix.SUCCESS, data, lengthBytes, context, release, data});
            }
        });
        return Libpmix.SUCCESS;
    }

    private @Nullable Namespace jobOf(Pointer proc) {
        return namespaces.get(Libpmix.namespaceOf(proc));
    }
}
