package io.tbon.job.internal.host;

import io.tbon.Broker;
import io.tbon.OverlayBuilder;
import io.tbon.Request;
import io.tbon.Service;
import io.tbon.Threads;
import io.tbon.job.Resource;
import io.tbon.job.internal.binding.Gpus;
import io.tbon.job.internal.binding.HostParts;
import io.tbon.job.internal.posix.ProcFiles;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Answers questions about this process's host, each on a thread of its own, since finding out blocks. */
public final class HostService implements Service {
    /** Is answered with {@link HostFacts}. It has any byte if parts such as sockets are wanted too. */
    public static final String FACTS = "job-host.facts";

    static final String PLACEMENT = "job-host.placement";
    static final String PORT = "job-host.port";

    private final int slots;
    private @Nullable HostParts parts;

    private HostService(int slots) {
        this.slots = slots;
    }

    public static void install(OverlayBuilder tree, int slots) {
        tree.processService("job-host", overlay -> new HostService(slots));
    }

    @Override
    public void handle(Request request) {
        switch (request.topic()) {
            case FACTS -> describe(request);
            case PLACEMENT -> HostSurvey.answer(request);
            case PORT -> MasterPort.answer(request);
            default -> request.fail("the host's service has no method " + request.method());
        }
    }

    /** A simulated host has a core for each slot, whatever this machine has. */
    private void describe(Request request) {
        Broker broker = request.broker();
        if (broker.overlay().isSimulated()) {
            request.reply(
                    HostFactsCodec.encode(new HostFacts(slots, Map.of(Resource.CORE, Math.max(1, slots)), 0, 0, 0)));
            return;
        }
        HostParts host = parts == null ? new HostParts() : parts;
        parts = host;
        Callable<HostFacts> look = () -> new HostFacts(
                slots,
                host.count(!request.payload().isEmpty()),
                Gpus.count(System.getenv()),
                ProcFiles.numberAfter("/proc/meminfo", "MemTotal:", 10) << 10,
                ProcFiles.numberAfter("/proc/meminfo", "MemAvailable:", 10) << 10);
        broker.overlay().threads().call("tbon-topology", look).whenComplete((facts, error) -> {
            if (error == null) {
                request.reply(HostFactsCodec.encode(facts));
            } else {
                String why = Threads.explain(error);
                broker.logger()
                        .log(
                                System.Logger.Level.ERROR,
                                "cannot take the host's inventory, so it gets no queued job: " + why);
                request.fail(why);
            }
        });
    }
}
