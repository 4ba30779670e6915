package io.tbon.pmi.internal.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tbon.Broker;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.codegen.Message;
import io.tbon.pmi.internal.exchange.NameClient;
import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixInfo;
import io.tbon.pmi.internal.libpmix.PmixProc;
import io.tbon.pmi.internal.libpmix.PmixStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Serves one rank's call to publish, look up or unpublish. Whatever range it asks for, a name is the instance's. */
record NameUpcalls(Hosting job, int rank) {
    private static final NameClient.Protocol PMIX = NameClient.Protocol.PMIX;
    private static final int UNTIL_FIRST_READ = 1;

    /** A name's value in the directory. */
    @Message
    record PmixPublished(PmixProc publisher, PmixInfo value) {}

    /** The infos hold both what to publish and, under the keys that PMIx keeps for itself, how. */
    CompletableFuture<PmixCall> publish(PmixCall call) {
        PmixInfo persistence = call.info("pmix.persist");
        boolean once = persistence != null && persistence.asByte() == UNTIL_FIRST_READ;
        List<PmixInfo> data = call.infos().stream()
                .filter(info -> !info.key().startsWith("pmix."))
                .toList();
        if (!data.stream().allMatch(PmixInfo::isCopied)) {
            return job.unsupported(rank, "publishing a PMIx value that is no string, number or byte object");
        }
        List<CompletableFuture<Boolean>> changes = new ArrayList<>();
        for (PmixInfo value : data) {
            Payload entry = PmixPublishedCodec.encode(new PmixPublished(new PmixProc(job.namespace(), rank), value));
            changes.add(job.names().publish(PMIX, value.key(), entry, once));
        }
        return whenChanged(changes, PmixStatus.DUPLICATE_KEY);
    }

    CompletableFuture<PmixCall> unpublish(PmixCall call) {
        if (call.data().isEmpty()) {
            return job.unsupported(rank, "unpublishing all PMIx names at once");
        }
        return whenChanged(
                keysOf(call).stream()
                        .map(key -> job.names().unpublish(PMIX, key))
                        .toList(),
                PmixStatus.NOT_FOUND);
    }

    CompletableFuture<PmixCall> lookup(PmixCall call) {
        // The standard gives this a count, of which 0 means all, and Open MPI a flag.
        PmixInfo wait = call.info("pmix.wait");
        PmixInfo timeout = call.info("pmix.timeout");
        Duration deadline =
                timeout == null || timeout.asInt() <= 0 ? Broker.NO_DEADLINE : Duration.ofSeconds(timeout.asInt());
        Map<String, Payload> found = new ConcurrentHashMap<>();
        List<CompletableFuture<Void>> lookups = new ArrayList<>();
        for (String key : keysOf(call)) {
            CompletableFuture<@Nullable Payload> lookup = wait != null && !wait.isFalseFlag()
                    ? job.names().await(PMIX, key, deadline)
                    : job.names().lookup(PMIX, key);
            lookups.add(lookup.thenAccept(entry -> found.compute(key, (same, earlier) -> entry)));
        }
        return CompletableFuture.allOf(lookups.toArray(new CompletableFuture<?>[0]))
                .handle((all, failure) -> failure == null ? answerWith(found) : PmixCall.answer(PmixStatus.TIMEOUT));
    }

    private static CompletableFuture<PmixCall> whenChanged(List<CompletableFuture<Boolean>> changes, int refusal) {
        return CompletableFuture.allOf(changes.toArray(new CompletableFuture<?>[0]))
                .thenApply(all -> PmixCall.answer(
                        changes.stream().allMatch(CompletableFuture::join) ? PmixStatus.SUCCESS : refusal));
    }

    private static PmixCall answerWith(Map<String, Payload> found) {
        List<PmixProc> publishers = new ArrayList<>();
        List<PmixInfo> values = new ArrayList<>();
        for (Payload entry : found.values()) {
            PmixPublished published = PmixPublishedCodec.decode(entry);
            publishers.add(published.publisher());
            values.add(published.value());
        }
        return PmixCall.of(PmixCall.Kind.ANSWER, publishers)
                .withNumber(found.isEmpty() ? PmixStatus.NOT_FOUND : PmixStatus.SUCCESS)
                .withInfos(values);
    }

    /** With one char for each byte, as the keys of infos have. */
    private static List<String> keysOf(PmixCall call) {
        List<String> keys = new ArrayList<>();
        for (PayloadReader in = call.data().reader(); in.hasRemaining(); ) {
            keys.add(new String(in.getPayload().toArray(), ISO_8859_1));
        }
        return keys;
    }
}
