package io.tbon.job.internal.files;

import io.tbon.Payload;
import io.tbon.codegen.Message;
import java.util.List;
import java.util.Optional;

/** One step of a copy. A host answers with nothing, or with {@link CopyRefusal}. */
@Message
sealed interface CopyStep {
    /** The name that the sender drew for the copy. */
    String copy();

    /**
     * Begins a copy. Paths travel as their bytes, whatever each host's locale is.
     *
     * @param name what it is called where the destination is a directory
     * @param listing its {@link ListedFile}s
     * @param inUse only for a staged program: the versions that jobs still need
     */
    record Open(String copy, Payload destination, Payload name, Payload listing, Optional<List<String>> inUse)
            implements CopyStep {}

    record Write(String copy, long offset, Payload bytes) implements CopyStep {}

    record Commit(String copy, Payload sha256) implements CopyStep {}

    record Abort(String copy) implements CopyStep {}

    @Message
    record CopyRefusal(int broker, String cause) {}
}
