package io.tbon;

import io.tbon.codegen.Message;
import java.time.Instant;

/**
 * A record of the instance's log, with its repeats. It is immutable, for any thread.
 *
 * @param time when it was last logged, by its host's clock
 * @param level its level
 * @param host the host on which it was logged, or which was lost, left or joined
 * @param brokers the brokers of that process that it is from, or about
 * @param message its text, with any stack trace on the lines that follow
 * @param count how many times it was logged
 */
@Message
public record LogEntry(
        Instant time, System.Logger.Level level, String host, BrokerSet brokers, String message, long count) {
    /** Such as {@code broker 3 on node3 (12 times): the disk is full}, as the root's logger gets it. */
    @Override
    public String toString() {
        return (brokers.size() == 1 ? "broker " : "brokers ") + brokers + (host.isEmpty() ? "" : " on " + host)
                + (count == 1 ? "" : " (" + count + " times)") + ": " + message;
    }
}
