package io.tbon.cli.nativeclient;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.ReplyStream;
import io.tbon.Threads;
import io.tbon.bootstrap.Instance;
import io.tbon.bootstrap.InstanceClient;
import io.tbon.cli.caller.Caller;
import io.tbon.cli.caller.Console;
import io.tbon.cli.nativeclient.ClientMessages.ClientNews;
import io.tbon.cli.nativeclient.ClientMessages.ClientOrder;
import io.tbon.cli.nativeclient.ClientMessages.Deed;
import io.tbon.cli.nativeclient.ClientMessages.Happening;
import io.tbon.cli.nativeclient.ClientMessages.TypedCommand;
import io.tbon.job.ResourceLimits;
import io.tbon.job.internal.shared.RawText;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs small jobs in a new instance, as the native client would, so that the first real one finds the code loaded and
 * compiled. The root's have a rank in every process, and another daemon's only in its own. It takes none of
 * the control socket's connections.
 */
public final class IdleRehearsal {
    /** A rank's script that asks of PMI-1 all that an MPI does before its first fence. */
    public static final String PMI_START = """
            pmi() { echo "cmd=$*" >&"$PMI_FD" && read -r reply <&"$PMI_FD"; }
            pmi init pmi_version=1 pmi_subversion=1
            pmi get_maxes
            pmi get_appnum
            pmi get_universe_size
            pmi get_my_kvsname
            space=kvsname=${reply##*=}
            pmi get "$space" key=PMI_process_mapping
            pmi put "$space" "key=k$PMI_RANK" value=rehearsed
            """;

    private static final int MAX_JOBS = 1000;

    /** The time that the jobs may take together. */
    private static final long BUDGET_NS = TimeUnit.SECONDS.toNanos(4);

    /** An instance that has a command to run at once gets on with that. */
    private static final long FIRST_PAUSE_MS = 300;

    /** After a job that failed, as one does where there is real work. It counts as several. */
    private static final long BUSY_PAUSE_MS = 1000;

    private static final int BUSY_COST_JOBS = 30;

    private static final String RANK = PMI_START + """
                for round in 1 2 3 4 5 6 7 8; do pmi barrier_in; done
                pmi get "$space" key=k0
                pmi finalize && printf '%20000s\\n'
                """;

    private final Instance instance;
    private final InstanceClient client;

    public IdleRehearsal(Instance instance) {
        this.instance = instance;
        client = instance.client();
    }

    /** Begins on a thread of its own, unless the system property {@code tbon.rehearse} is false. A failure only ends it. */
    public static void begin(Instance instance) {
        if (!"false".equals(System.getProperty("tbon.rehearse"))) {
            Threads.DEFAULT.call("tbon-rehearsal", () -> {
                Thread.sleep(FIRST_PAUSE_MS);
                return new IdleRehearsal(instance).run();
            });
        }
    }

    private boolean run() throws InterruptedException {
        long spentNs = 0;
        for (int jobs = 0;
                jobs < MAX_JOBS && spentNs < BUDGET_NS && !instance.closed().isDone();
                jobs++) {
            long beganNs = System.nanoTime();
            boolean ran = runJob();
            spentNs += System.nanoTime() - beganNs;
            if (!ran) {
                jobs += BUSY_COST_JOBS;
                Thread.sleep(BUSY_PAUSE_MS);
            }
        }
        return true;
    }

    /** Plays the native client's part, and writes nothing. */
    public boolean runJob() {
        int handle = 0;
        boolean ran = false;
        try (ReplyStream orders =
                client.stream(InstanceClient.OWN_BROKER, CommandService.RUN, TypedCommandCodec.encode(command()))) {
            for (Payload item : orders) {
                ClientOrder order = ClientOrderCodec.decode(item.reader().getPayload());
                handle = order.deed() == Deed.BEGIN ? order.number() : handle;
                ran |= order.deed() == Deed.EXIT && order.number() == 0;
                if (order.deed() == Deed.FLUSH) {
                    ClientNews written = new ClientNews(handle, Happening.WRITTEN, order.lane(), Payload.EMPTY);
                    client.request(
                            InstanceClient.OWN_BROKER,
                            CommandService.NEWS,
                            ClientNewsCodec.encode(written),
                            Broker.NO_DEADLINE);
                }
            }
        }
        return ran;
    }

    private TypedCommand command() {
        List<String> words = new ArrayList<>(List.of("run", "--timeout", "5s", "--grace", "0", "--ppn"));
        words.addAll(places());
        words.addAll(List.of("bash", "-pc", RANK));
        String uri = instance.uri().toString();
        List<Payload> environment =
                new ArrayList<>(List.of(Payload.of("PATH=/usr/bin:/bin"), Payload.of(Caller.URI_VARIABLE + "=" + uri)));
        // A user's environment is some fifty variables, and the code that copies them is to be compiled too.
        for (int i = 0; i < 50; i++) {
            environment.add(Payload.of("TBON_REHEARSAL_" + i + "=rehearsal"));
        }
        return new TypedCommand(
                Console.release(),
                uri,
                words.stream().map(RawText::bytes).toList(),
                environment,
                Payload.of("/"),
                ResourceLimits.ofThisProcess(),
                List.of("/dev/null", "/dev/null", "/dev/null"),
                0,
                true);
    }

    /** Returns the ranks a broker, and the brokers unless they are a job's by default. */
    private List<String> places() {
        Overlay overlay = instance.overlay();
        Placement placement = overlay.placement();
        if (!instance.isRoot() || placement.processes() == 1) {
            return List.of(
                    "2", "--brokers", Integer.toString(overlay.brokers().get(0).id()));
        } else if (placement.processes() == placement.size()) {
            return List.of("1");
        }
        // The root leads the job anyway, and may be on a host that is to run no ranks.
        return List.of(
                "1",
                "--brokers",
                placement
                        .leads(overlay.membership().living())
                        .minus(BrokerSet.of(0))
                        .toString());
    }
}
