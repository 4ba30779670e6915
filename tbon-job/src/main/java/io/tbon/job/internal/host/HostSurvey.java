package io.tbon.job.internal.host;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Overlay;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Request;
import io.tbon.Threads;
import io.tbon.codegen.Message;
import io.tbon.job.JobSpec;
import io.tbon.job.PlacementRules;
import io.tbon.job.internal.binding.HostBinding;
import io.tbon.job.internal.binding.HostShare;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.layout.NamedHosts;
import io.tbon.pmi.RankMap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * What a leader asks of a job's hosts before any rank starts, since only they know their topologies. A future fails
 * with an {@link IllegalArgumentException} if a host cannot give what the job asks for.
 */
public final class HostSurvey {
    /** Asks for the CPUs of the ranks in a map, or without one for the host's slots. */
    @Message
    record PlacementQuestion(JobSpec spec, Optional<RankMap> map) {}

    /**
     * One process's answer.
     *
     * @param refusal why its host cannot give what the job asks for, or empty
     * @param cpus those of each of its ranks
     */
    @Message
    record PlacementAnswer(int process, String refusal, long slots, Map<Integer, String> cpus) {}

    private HostSurvey() {}

    /** Returns the map of a job that has ranks for each part of a host, such as each socket. */
    public static CompletableFuture<RankMap> mapByParts(Broker from, JobSpec spec) {
        BrokerSet brokers = JobLayout.brokers(spec, from.overlay().membership());
        return ask(from, brokers, new PlacementQuestion(spec, Optional.empty())).thenApply(answers -> {
            Map<Integer, Long> slotsByProcess = new HashMap<>();
            answers.forEach(answer -> slotsByProcess.put(answer.process(), answer.slots()));
            int[] slots = slots(from, JobLayout.hosts(from, from.id(), spec, brokers), slotsByProcess);
            return JobLayout.map(from, spec.toBuilder().slots(slots).build());
        });
    }

    /** Returns a line of {@code RANK HOST CPUS} for each rank. */
    public static CompletableFuture<List<String>> describe(Broker from, JobSpec spec, RankMap map) {
        return ask(from, map.brokers(), new PlacementQuestion(spec, Optional.of(map)))
                .thenApply(answers -> {
                    String[] lines = new String[map.size()];
                    for (PlacementAnswer answer : answers) {
                        answer.cpus()
                                .forEach((rank, cpus) -> lines[rank] = rank + " "
                                        + BrokerText.hostOf(from.overlay(), map.brokerOf(rank)) + " " + cpus + "\n");
                    }
                    return List.of(lines);
                });
    }

    static void answer(Request request) {
        Broker broker = request.broker();
        Overlay overlay = broker.overlay();
        PlacementQuestion question = PlacementQuestionCodec.decode(request.payload());
        overlay.threads()
                .call("tbon-topology", () -> look(broker, question))
                .exceptionally(error -> {
                    String place = BrokerText.describe(overlay, broker.id());
                    String refusal = "cannot place ranks on " + place + ": " + Threads.explain(error);
                    return new PlacementAnswer(overlay.process(), refusal, 0, Map.of());
                })
                .thenAccept(answer -> request.reply(PlacementAnswerCodec.encodeAll(List.of(answer))));
    }

    private static PlacementAnswer look(Broker broker, PlacementQuestion question) throws IOException {
        Overlay overlay = broker.overlay();
        PlacementRules rules = question.spec().placement();
        RankMap map = question.map().orElse(null);
        if (map == null) {
            return new PlacementAnswer(overlay.process(), "", HostBinding.slots(rules.affinity()), Map.of());
        }
        BrokerSet own = overlay.placement().brokers(overlay.process());
        HostShare share = HostShare.of(broker.id(), rules, map, other -> BrokerText.hostOf(overlay, other));
        Map<Integer, String> cpus = new HashMap<>();
        try (HostBinding binding = HostBinding.preview(share)) {
            for (int rank : share.ranks()) {
                if (own.contains(map.brokerOf(rank))) {
                    cpus.put(rank, binding.cpus(rank));
                }
            }
        }
        return new PlacementAnswer(overlay.process(), "", 0, cpus);
    }

    private static CompletableFuture<List<PlacementAnswer>> ask(
            Broker from, BrokerSet brokers, PlacementQuestion question) {
        BrokerSet leads = from.overlay().placement().leads(brokers);
        Payload message = PlacementQuestionCodec.encode(question);
        return from.query(leads, HostService.PLACEMENT, message, Reducer.concat())
                .thenApply(reduction -> {
                    if (!reduction.missing().isEmpty()) {
                        throw new IllegalStateException(BrokerText.describe(
                                        from.overlay(), reduction.missing().first()) + " did not tell its topology");
                    }
                    List<PlacementAnswer> answers = PlacementAnswerCodec.decodeAll(reduction.value());
                    for (PlacementAnswer answer : answers) {
                        if (!answer.refusal().isEmpty()) {
                            throw new IllegalArgumentException(answer.refusal());
                        }
                    }
                    return answers;
                });
    }

    /** A host's slots go to its brokers in blocks. */
    private static int[] slots(Broker from, NamedHosts hosts, Map<Integer, Long> slotsByProcess) {
        List<Integer> slots = new ArrayList<>();
        for (List<Integer> brokers : hosts.groups()) {
            long count = slotsByProcess.getOrDefault(from.overlay().placement().processOf(brokers.get(0)), 0L);
            if (count > JobSpec.MAX_RANKS - slots.size()) {
                throw new IllegalArgumentException("the hosts have more slots than the limit of " + JobSpec.MAX_RANKS);
            }
            for (long slot = 0; slot < count; slot++) {
                slots.add(brokers.get((int) (slot * brokers.size() / count)));
            }
        }
        return slots.stream().mapToInt(Integer::intValue).toArray();
    }
}
