package io.tbon.pmi.internal.protocol;

/** Feeds any bytes to a new session, and to a connection on the port that has shown no id yet. */
public final class Pmi1Fuzzer {
    private Pmi1Fuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        LoneRank.check(input);
        LoneRank rank = new LoneRank();
        new Greeting(id -> id % 2 == 0 ? new Greeting.Ticket(rank, rank.events) : null, (bytes, offset, length) -> {})
                .receive(input, 0, input.length);
    }
}
