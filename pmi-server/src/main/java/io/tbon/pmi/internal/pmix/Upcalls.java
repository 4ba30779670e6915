package io.tbon.pmi.internal.pmix;

import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixInfo;
import io.tbon.pmi.internal.libpmix.PmixProc;
import io.tbon.pmi.internal.libpmix.PmixStatus;
import io.tbon.pmi.internal.shared.SpawnRequestCodec;
import java.util.concurrent.CompletableFuture;

/** Serves the upcalls that a server passes on, on the thread that reads them. It never blocks. */
final class Upcalls {
    static final CompletableFuture<PmixCall> DONE = status(PmixStatus.SUCCESS);

    private final PmixHost host;
    private final Namespaces namespaces;
    private final CollectiveUpcalls collectives;

    Upcalls(PmixHost host, Namespaces namespaces) {
        this.host = host;
        this.namespaces = namespaces;
        collectives = new CollectiveUpcalls(namespaces);
    }

    static CompletableFuture<PmixCall> status(int status) {
        return CompletableFuture.completedFuture(PmixCall.answer(status));
    }

    /** Every upcall is answered with a status, so that its rank gets an error where it would wait for ever. */
    CompletableFuture<PmixCall> serve(PmixCall call) {
        CompletableFuture<PmixCall> answer =
                switch (call.kind()) {
                    case FENCE -> collectives.fence(call);
                    case CONNECT -> collectives.connect(call);
                    case DISCONNECT -> collectives.disconnect(call);
                    case GROUP -> collectives.group(call);
                    case FETCH -> fetch(call.proc());
                    case LOG -> log(call);
                    case FAULT -> {
                        host.fail("failed: " + call.text());
                        yield DONE;
                    }
                    default -> serveRank(call);
                };
        return answer.exceptionally(failure -> PmixCall.answer(PmixStatus.UNREACHABLE));
    }

    private CompletableFuture<PmixCall> serveRank(PmixCall call) {
        Hosting job = namespaces.hosted(call.proc().namespace());
        int rank = call.proc().rank();
        if (job == null) {
            return status(PmixStatus.NOT_FOUND);
        }
        return switch (call.kind()) {
            case FINALIZED -> job.finalized(rank);
            case ABORT -> job.aborted(rank, call.number(), call.text().equals("N/A") ? "" : call.text());
            case PUBLISH -> new NameUpcalls(job, rank).publish(call);
            case LOOKUP -> new NameUpcalls(job, rank).lookup(call);
            case UNPUBLISH -> new NameUpcalls(job, rank).unpublish(call);
            case SPAWN -> job.spawn(rank, SpawnRequestCodec.decode(call.data()));
            case ALLOCATE -> job.unsupported(rank, "changing the allocation through PMIx");
            default -> throw new IllegalArgumentException(call.kind() + " is no upcall");
        };
    }

    private CompletableFuture<PmixCall> fetch(PmixProc proc) {
        Namespaces.Source job = namespaces.source(proc.namespace());
        return job == null ? status(PmixStatus.NOT_FOUND) : job.fetch(proc.rank());
    }

    /** Whichever channel a text is meant for, the user gets it. libpmix logs its count of repeated warnings in its own name. */
    private CompletableFuture<PmixCall> log(PmixCall call) {
        Hosting own =
                call.procs().isEmpty() ? null : namespaces.hosted(call.proc().namespace());
        Hosting job = own == null ? namespaces.anyHosted() : own;
        CompletableFuture<PmixCall> taken = DONE;
        for (PmixInfo entry : call.infos()) {
            if (job != null && entry.isText() && !entry.bytes().isEmpty()) {
                taken = job.logged(
                        own == null ? PmixProc.ALL_RANKS : call.proc().rank(), entry.bytes());
            }
        }
        return taken;
    }
}
