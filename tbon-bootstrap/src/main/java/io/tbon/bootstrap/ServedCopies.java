package io.tbon.bootstrap;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.ReplyStream;
import io.tbon.Request;
import io.tbon.bootstrap.internal.shared.ClientHandles;
import io.tbon.bootstrap.internal.shared.ClientInput;
import io.tbon.codegen.Message;
import io.tbon.job.SourceFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * The files on their way from clients to the hosts. A copy is a stream of two items: its handle, and at the end the hosts
 * that failed. Each chunk in between is a request, which is answered once it is taken. For the loop thread.
 */
final class ServedCopies {
    /**
     * What to copy.
     *
     * @param file the URI of the destination, with the file's own name after it
     * @param targets the brokers, or none for all
     * @param listing that of the {@link SourceFile}
     */
    @Message
    record CopyOrder(String file, String permissions, BrokerSet targets, Payload listing) {}

    /** The next bytes of a file, or none at its end. */
    @Message
    record CopyChunk(long handle, Payload bytes) {}

    /** The hosts that have not got the file, with the causes. */
    @Message
    record CopyOutcome(Map<String, String> failures) {}

    private static final int CHUNK_BYTES = 512 << 10;
    private static final int CHUNKS_IN_FLIGHT = 2;

    private final ClientHandles<ClientInput> copies = new ClientHandles<>();

    /** The client's side, which throws if the file cannot be read. */
    static Map<String, String> send(InstanceCall instance, SourceFile file, Path destination, BrokerSet targets)
            throws IOException {
        CopyOrder order = new CopyOrder(
                destination.resolve(file.name()).toUri().toString(),
                PosixFilePermissions.toString(file.permissions()),
                targets,
                file.listing());
        try (ReplyStream copy = instance.stream("copy", CopyOrderCodec.encode(order))) {
            long handle = instance.await(copy.next()).orElseThrow().asLong();
            CompletableFuture<Optional<Payload>> outcome = copy.next();
            Queue<CompletableFuture<Payload>> inFlight = new ArrayDeque<>();
            byte[] chunk;
            do {
                chunk = file.content().readNBytes(CHUNK_BYTES);
                inFlight.add(
                        instance.request("chunk", CopyChunkCodec.encode(new CopyChunk(handle, Payload.wrap(chunk)))));
                if (inFlight.size() == CHUNKS_IN_FLIGHT) {
                    instance.awaitPatiently(inFlight.remove());
                }
            } while (chunk.length > 0 && !outcome.isDone());
            return CopyOutcomeCodec.decode(instance.awaitPatiently(outcome).orElseThrow())
                    .failures();
        }
    }

    void begin(Request stream, Instance instance) {
        CopyOrder order = CopyOrderCodec.decode(stream.payload());
        Path inDirectory = Path.of(URI.create(order.file()));
        Path destination = inDirectory.getParent();
        if (destination == null) {
            throw new IllegalArgumentException("the copy has no destination");
        }
        ClientInput content = new ClientInput();
        SourceFile file = new SourceFile(
                inDirectory.getFileName(),
                PosixFilePermissions.fromString(order.permissions()),
                content,
                order.listing());
        BrokerSet targets = order.targets().isEmpty() ? instance.expected() : order.targets();
        long handle = copies.next();
        stream.emit(Payload.of(handle));
        copies.put(handle, content);
        stream.onCancel(content::close);
        instance.overlay()
                .threads()
                .call("tbon-request", () -> instance.copy(file, destination, targets))
                .whenCompleteAsync(
                        (failures, error) -> {
                            copies.remove(handle);
                            content.close();
                            if (error == null) {
                                stream.reply(CopyOutcomeCodec.encode(new CopyOutcome(failures)));
                            } else {
                                InstanceService.fail(stream, error);
                            }
                        },
                        stream.broker());
    }

    /** A copy whose hosts have all failed ends early, and its stream says why. */
    void add(Request request) {
        CopyChunk chunk = CopyChunkCodec.decode(request.payload());
        ClientInput content = copies.get(chunk.handle());
        if (content == null) {
            request.reply();
        } else {
            content.add(chunk.bytes()).thenRun(request::reply);
        }
    }
}
