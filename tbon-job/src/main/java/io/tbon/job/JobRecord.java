package io.tbon.job;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.codegen.Message;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A running or recent job, as the history shows it. It is immutable, for any thread.
 *
 * @param id the job's number
 * @param command its first program and that program's arguments, cut to 1,000 characters
 * @param ranks its size at the launch
 * @param brokers the brokers that got those ranks
 * @param launched when that was, by the clock of the host that leads the job
 * @param detached whether it outlives its client, and has its output kept
 * @param result how it ended, without the times of its fences; empty while it runs
 */
@Message
public record JobRecord(
        long id,
        String command,
        int ranks,
        BrokerSet brokers,
        Instant launched,
        boolean detached,
        Optional<JobResult> result) {
    /** Reads what {@link #encode} wrote. */
    public static List<JobRecord> decode(Payload encoded) {
        return JobRecordCodec.decodeAll(encoded);
    }

    /** Returns the list as bytes, for another process. */
    public static Payload encode(List<JobRecord> records) {
        return JobRecordCodec.encodeAll(records);
    }
}
