package io.tbon.pmi.internal.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** Feeds any bytes to a PMI-2 session: as they are, and with each line of them under a right length. */
public final class Pmi2Fuzzer {
    private Pmi2Fuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String text = new String(input, ISO_8859_1);
        LoneRank.check((LoneRank.INIT_PMI2 + text).getBytes(ISO_8859_1));
        StringBuilder frames = new StringBuilder(LoneRank.INIT_PMI2);
        text.lines().map(LoneRank::frame).forEach(frames::append);
        LoneRank.check(frames.toString().getBytes(ISO_8859_1));
    }
}
