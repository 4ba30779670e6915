package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Subscription;
import io.tbon.job.Affinity;
import io.tbon.job.JobSpec;
import io.tbon.job.Resource;
import io.tbon.job.internal.host.HostFacts;
import io.tbon.job.internal.host.HostFactsCodec;
import io.tbon.job.internal.host.HostService;
import io.tbon.job.internal.table.LeaderMessages.CensusAnswer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the root has heard from each process: its jobs, where the root can restart, and its host's facts, once anything
 * needs them. Work that depends on the answers waits for them, but not long for a process that is silent.
 */
final class Census {
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    /** A root with an empty table would repeat the ids that a silent process knows. */
    private static final Duration PATIENCE_FOR_JOBS = Duration.ofSeconds(5);

    private final Broker root;
    private final BiConsumer<Integer, CensusAnswer> onAnswer;
    private final Consumer<Boolean> onFacts;
    private final Set<Integer> present = new HashSet<>();

    private final Map<Integer, HostFacts> facts = new HashMap<>();
    private final Set<Integer> askedForFacts = new HashSet<>();
    private final Queue<Runnable> waiting = new ArrayDeque<>();
    private boolean wantsFacts;
    private boolean wantsTopology;
    private int awaited;

    /** The first handler gets the first broker of each process that answers, and the second whether new facts change what fits. */
    Census(Broker root, BiConsumer<Integer, CensusAnswer> onAnswer, Consumer<Boolean> onFacts) {
        this.root = root;
        this.onAnswer = onAnswer;
        this.onFacts = onFacts;
        awaited = root.overlay().awaitsRoot() ? 1 : 0;
    }

    /** For a root that may have had an earlier life, when its instance runs. */
    void begin() {
        leads().forEach(this::joined);
        answered();
    }

    /** Runs tasks in their order, once the answers are in. */
    void whenComplete(Runnable task) {
        if (awaited == 0 && waiting.isEmpty()) {
            task.run();
        } else {
            waiting.add(task);
        }
    }

    @Nullable
    HostFacts factsOf(int process) {
        return facts.get(process);
    }

    /** From now on keeps the hosts' facts. */
    void wantFacts() {
        if (!wantsFacts) {
            refreshFacts();
        }
    }

    /** From now on the facts have every kind of part, if the job counts any but cores and threads. */
    void wantPartsOf(JobSpec spec) {
        Affinity affinity = spec.placement().affinity();
        wantParts(affinity.ranksPerDomain() > 0 ? Resource.SOCKET : affinity.shareKind());
    }

    /** The same for a job that holds parts of this kind. */
    void wantParts(Resource kind) {
        if (kind.compareTo(Resource.CORE) > 0 && kind != Resource.HOST && !wantsTopology) {
            wantsTopology = true;
            wantsFacts = false;
            askedForFacts.clear();
        }
    }

    void refreshFacts() {
        wantsFacts = true;
        leads().forEach(this::askForFacts);
    }

    void joined(int lead) {
        if (root.overlay().awaitsRoot() && present.add(processOf(lead))) {
            ask(
                    lead,
                    LeaderMessages.CENSUS,
                    Payload.EMPTY,
                    PATIENCE_FOR_JOBS,
                    bytes -> onAnswer.accept(lead, CensusAnswerCodec.decode(bytes)));
        }
        if (wantsFacts && !facts.containsKey(processOf(lead))) {
            askForFacts(lead);
        }
    }

    void gone(int lead) {
        present.remove(processOf(lead));
        facts.remove(processOf(lead));
        askedForFacts.remove(processOf(lead));
    }

    private void askForFacts(int lead) {
        if (askedForFacts.add(processOf(lead))) {
            ask(lead, HostService.FACTS, wantsTopology ? Payload.of(1) : Payload.EMPTY, PATIENCE, bytes -> {
                        HostFacts now = HostFactsCodec.decode(bytes);
                        HostFacts before = facts.put(processOf(lead), now);
                        onFacts.accept(before == null || !before.hasSameRoomAs(now));
                    })
                    .thenRun(() -> askedForFacts.remove(processOf(lead)));
        }
    }

    /** A process that is lost gives no answer, and the table hears of that otherwise. */
    private CompletableFuture<?> ask(
            int lead, String topic, Payload question, Duration patience, Consumer<Payload> handler) {
        awaited++;
        CompletableFuture<Void> over = new CompletableFuture<>();
        Subscription timer = root.schedule(patience, () -> over.complete(null));
        over.thenRun(() -> root.execute(this::answered));
        return root.request(lead, topic, question, Broker.NO_DEADLINE).handle((answer, error) -> {
            root.execute(() -> {
                if (error == null) {
                    handler.accept(answer);
                }
                timer.close();
                over.complete(null);
            });
            return true;
        });
    }

    private void answered() {
        awaited--;
        while (awaited == 0 && !waiting.isEmpty()) {
            waiting.remove().run();
        }
    }

    private BrokerSet leads() {
        return root.overlay().placement().leads(root.overlay().membership().living());
    }

    private int processOf(int broker) {
        return root.overlay().placement().processOf(broker);
    }
}
