package io.tbon.pmi.internal.libpmix;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.sun.jna.Callback;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import io.tbon.Threads;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Hosts libpmix for a broker. One thread takes the broker's calls and answers in their order, and waits for the library in each.
 * The library allows one server in a process, and hangs if started twice, so it is never stopped: the process is ended.
 */
public final class LibpmixServer {
    /** The descriptor for what a process sends to its broker. Its standard output is left to the library and the JVM. */
    public static final int OUTPUT_FD = 3;

    private static final int PR_SET_PDEATHSIG = 1;
    private static final int O_WRONLY_CLOEXEC = 0x80001;
    private static final long SIGKILL = 9;
    private static final int ENDED_WITHOUT_FINALIZING = -200;
    private static final byte RANGE_NAMESPACE = 3;
    private static final PmixProc SELF = new PmixProc(ServerSetup.NAMESPACE, 0);
    private static final PmixCall SUCCESS = PmixCall.answer(PmixStatus.SUCCESS);

    /** C cannot keep a Java callback alive, and the library outlives its link. */
    private static final List<LibpmixServer> STARTED = new CopyOnWriteArrayList<>();

    interface DataCallback extends Callback {
        void invoke(int status, @Nullable Pointer data, long dataBytes, Pointer context);
    }

    interface DoneCallback extends Callback {
        void invoke(int status, Pointer context);
    }

    private final PmixLink link = new PmixLink(this::handle);
    private final Set<String> registered = ConcurrentHashMap.newKeySet();
    private final UpcallTable upcalls = new UpcallTable(link, registered);
    private final Map<Long, CompletableFuture<PmixCall>> fetches = new ConcurrentHashMap<>();
    private final DataCallback fetched = this::fetched;
    private final DoneCallback freeInfos = (status, infos) -> Layouts.freeInfos(infos);
    private @Nullable Libpmix pmix;
    private long lastFetch;

    private LibpmixServer() {}

    /** Serves the broker that started this process, and dies with it even if stopped or stuck. */
    public static void main(String[] arguments) throws IOException {
        Libpmix.libc("prctl", PR_SET_PDEATHSIG, SIGKILL);
        serve(
                new FileInputStream(FileDescriptor.in),
                new FileOutputStream("/proc/self/fd/" + OUTPUT_FD),
                Threads.DEFAULT);
    }

    /** Serves a broker of this JVM, whose standard error the library is kept from. Returns when that has hung up. */
    public static void serveHere(InputStream input, OutputStream output, Threads threads) throws IOException {
        int discard = Libpmix.libc("open", "/dev/null", O_WRONLY_CLOEXEC);
        Libpmix.libc("setenv", "PMIX_OUTPUT_STDERR_FD", Integer.toString(discard), 0);
        serve(input, output, threads);
    }

    private static void serve(InputStream input, OutputStream output, Threads threads) throws IOException {
        PmixLink link = new LibpmixServer().link;
        try {
            link.serve(input, output, threads);
        } finally {
            link.close(new IOException("the broker has gone"));
        }
    }

    private CompletableFuture<PmixCall> handle(PmixCall call) {
        try {
            if (pmix == null) {
                return completedFuture(
                        call.kind() == PmixCall.Kind.START ? start(ServerSetupCodec.decode(call.data())) : SUCCESS);
            }
            switch (call.kind()) {
                case FETCH -> {
                    return fetch(pmix, call.proc());
                }
                case REGISTER -> register(pmix, call);
                case DEREGISTER -> {
                    upcalls.forget(call.text());
                    pmix.run("PMIx_server_deregister_nspace", Layouts.proc(new PmixProc(call.text(), 0)), null, null);
                }
                case ANNOUNCE_FAILURE -> announceFailure(pmix, call.proc());
                // The library's thread finds that there is no such client.
                case PING ->
                    pmix.run("PMIx_server_deregister_client", Layouts.proc(new PmixProc("tbon-nobody", 0)), null, null);
                default -> throw new IOException("libpmix's server cannot serve " + call.kind());
            }
            return completedFuture(SUCCESS);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private PmixCall start(ServerSetup setup) throws IOException {
        Libpmix loaded = Libpmix.load(setup);
        STARTED.add(this);
        // A rank opens the stores in shared memory before it connects, and so before there is a server.
        Libpmix.libc("setenv", "PMIX_MCA_gds", "hash", 1);
        List<PmixInfo> settings = List.of(
                PmixInfo.text("pmix.srv.nspace", SELF.namespace()),
                PmixInfo.rank("pmix.srv.rank", SELF.rank()),
                PmixInfo.text("pmix.hname", setup.host()),
                PmixInfo.flag("pmix.fqdn"),
                PmixInfo.text("pmix.srvr.tmpdir", setup.directory()),
                PmixInfo.text("pmix.sys.tmpdir", setup.directory()),
                // Or else each rank would search the host's hardware, which is most of its time in the kernel.
                PmixInfo.flag("pmix.srvr.share"),
                // Version 3 would listen on a second socket.
                PmixInfo.flag("pmix.usock.disable"));
        loaded.call("PMIx_server_init", upcalls.table(), Layouts.newInfos(settings), (long) settings.size());
        PrivateListener.replace(portOf(loaded), setup.socket());
        pmix = loaded;
        return PmixCall.answer(loaded.version / 100);
    }

    /** The library tells its address only as part of a client's environment. */
    private static int portOf(Libpmix library) throws IOException {
        PointerByReference environment = new PointerByReference();
        library.call("PMIx_server_setup_fork", Layouts.proc(SELF), environment);
        for (String entry : environment.getValue().getStringArray(0)) {
            if (entry.startsWith("PMIX_SERVER_URI") && entry.contains(";tcp")) {
                return Integer.parseInt(entry.substring(entry.lastIndexOf(':') + 1));
            }
        }
        throw new IOException("libpmix does not listen on TCP: unset any PMIX_MCA_ptl setting");
    }

    private void register(Libpmix library, PmixCall job) throws IOException {
        byte[] name = Layouts.proc(new PmixProc(job.text(), 0));
        registered.add(job.text());
        Pointer infos = Layouts.newInfos(job.infos());
        try {
            library.call(
                    "PMIx_server_register_nspace",
                    name,
                    job.procs().size(),
                    infos,
                    (long) job.infos().size(),
                    null,
                    null);
        } finally {
            Layouts.freeInfos(infos);
        }
        int user = Libpmix.libc("geteuid");
        int group = Libpmix.libc("getegid");
        for (PmixProc rank : job.procs()) {
            library.call("PMIx_server_register_client", Layouts.proc(rank), user, group, null, null, null);
        }
    }

    /**
     * Sends the event by which Open MPI's fault tolerance learns of a dead rank. It passes by the ranks' default handlers,
     * which would abort.
     */
    private void announceFailure(Libpmix library, PmixProc rank) throws IOException {
        Pointer infos = Layouts.newInfos(List.of(PmixInfo.proc("pmix.evproc", rank), PmixInfo.flag("pmix.evnondef")));
        Pointer source = Layouts.firstValue(infos);
        library.call(
                "PMIx_Notify_event", ENDED_WITHOUT_FINALIZING, source, RANGE_NAMESPACE, infos, 2L, freeInfos, infos);
    }

    /** What a local rank has put, as soon as it has committed it. */
    private CompletableFuture<PmixCall> fetch(Libpmix library, PmixProc rank) throws IOException {
        CompletableFuture<PmixCall> data = new CompletableFuture<>();
        fetches.put(++lastFetch, data);
        library.call("PMIx_server_dmodex_request", Layouts.proc(rank), fetched, new Pointer(lastFetch));
        return data;
    }

    private void fetched(int status, @Nullable Pointer data, long dataBytes, Pointer id) {
        CompletableFuture<PmixCall> fetch = Objects.requireNonNull(fetches.remove(Pointer.nativeValue(id)));
        if (status == PmixStatus.SUCCESS) {
            fetch.complete(SUCCESS.withData(Layouts.readBytes(data, dataBytes)));
        } else {
            fetch.completeExceptionally(new IOException("libpmix has no data for the rank: status " + status));
        }
    }
}
