package io.tbon.job.internal.files;

import io.tbon.Broker;
import io.tbon.BrokerLostException;
import io.tbon.BrokerSet;
import io.tbon.Membership;
import io.tbon.Payload;
import io.tbon.Reducer;
import io.tbon.Reduction;
import io.tbon.job.SourceFile;
import io.tbon.job.internal.shared.PathBytes;
import io.tbon.job.internal.shared.Sha256;
import io.tbon.job.internal.shared.StagedName;
import io.tbon.job.internal.table.TableCalls;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Sends one file or directory, on a thread of its own. Each step is a query that only the hosts with a failure answer, and those get no more. */
public final class FileSender {
    static final int CHUNK_BYTES = 128 << 10;

    /** Enough for every level of a deep tree to have a chunk to pass on. */
    private static final int CHUNKS_IN_FLIGHT = 16;

    private final Broker from;
    private final String id = UUID.randomUUID().toString();
    private final Queue<CompletableFuture<Reduction>> inFlight = new ArrayDeque<>();
    private final SortedMap<Integer, String> failures = new TreeMap<>();
    private final Membership members;
    private BrokerSet receivers;

    public FileSender(Broker from, BrokerSet targets) {
        this.from = from;
        members = from.overlay().membership();
        receivers = onePerHost(targets);
    }

    /** Returns each host that has not got the file, with the cause. */
    public Map<String, String> send(SourceFile file, Path destination) throws IOException {
        try (file) {
            boolean staged = destination.endsWith(file.name())
                    && !StagedName.versionsIn(file.name().toString()).isEmpty();
            Optional<List<String>> inUse =
                    staged ? Optional.of(TableCalls.stagedVersions(from).join()) : Optional.empty();
            ask(new CopyStep.Open(
                    id, PathBytes.of(destination), ListedFile.bytesOf(file.name()), listingOf(file), inUse));
            awaitAllBut(0);
            MessageDigest digest = Sha256.start();
            for (long offset = 0; !receivers.isEmpty(); offset += CHUNK_BYTES) {
                byte[] chunk = file.content().readNBytes(CHUNK_BYTES);
                digest.update(chunk);
                ask(new CopyStep.Write(id, offset, Payload.wrap(chunk)));
                if (chunk.length < CHUNK_BYTES) {
                    break;
                }
                awaitAllBut(CHUNKS_IN_FLIGHT - 1);
            }
            awaitAllBut(0);
            ask(new CopyStep.Commit(id, Payload.wrap(digest.digest())));
            awaitAllBut(0);
        } catch (IOException | RuntimeException e) {
            ask(new CopyStep.Abort(id));
            throw e;
        }
        Map<String, String> byHost = new LinkedHashMap<>();
        failures.forEach((broker, cause) -> byHost.put(hostOf(broker), cause));
        return Collections.unmodifiableMap(byHost);
    }

    /** A lone file is a listing of one, whose length shows only at its end. */
    private static Payload listingOf(SourceFile file) {
        String permissions = PosixFilePermissions.toString(file.permissions());
        ListedFile lone =
                new ListedFile(Payload.EMPTY, ListedFile.Kind.FILE, permissions, Long.MAX_VALUE, Payload.EMPTY);
        return file.listing().isEmpty() ? ListedFileCodec.encodeAll(List.of(lone)) : file.listing();
    }

    /** A host's living process stands for the others there. */
    private BrokerSet onePerHost(BrokerSet targets) {
        BrokerSet leads = from.overlay().placement().leads(targets);
        BrokerSet living = leads.intersection(members.living());
        Set<String> hosts = new HashSet<>();
        int[] chosen = Arrays.stream(living.toArray())
                .filter(lead -> hosts.add(hostOf(lead)))
                .toArray();
        for (int lead : leads.minus(living)) {
            if (hosts.add(hostOf(lead))) {
                failures.put(lead, "its process is not running");
            }
        }
        return BrokerSet.of(chosen);
    }

    private void ask(CopyStep step) {
        if (!receivers.isEmpty()) {
            Payload message = CopyStepCodec.encode(step);
            inFlight.add(from.query(receivers, FileService.NAME, message, Reducer.concat(), Broker.NO_DEADLINE));
        }
    }

    private void awaitAllBut(int steps) {
        while (inFlight.size() > steps) {
            try {
                Reduction answers = inFlight.remove().join();
                dropLost(answers.missing());
                CopyRefusalCodec.decodeAll(answers.value()).forEach(refusal -> drop(refusal.broker(), refusal.cause()));
            } catch (CompletionException e) {
                // A query fails when none of its targets is left, and the hosts that failed earlier must still be
                // named.
                if (!(e.getCause() instanceof BrokerLostException)) {
                    throw e;
                }
                dropLost(receivers);
            }
        }
    }

    private void dropLost(BrokerSet brokers) {
        brokers.forEach(broker -> drop(broker, "its process was lost"));
    }

    private void drop(int broker, String cause) {
        failures.putIfAbsent(broker, cause);
        receivers = receivers.minus(BrokerSet.of(broker));
    }

    private String hostOf(int broker) {
        String host = members.member(broker).host();
        return host.isEmpty() ? "the host of broker " + broker : host;
    }
}
