package io.tbon.cli.bulk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert;

/** Any bytes, as a bulk's input, as a line of words or as its log, are read or refused. Words that are quoted come back as they were. */
public final class BulkFuzzer {
    private BulkFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, ISO_8859_1);
        assertThat(ShellWords.split("'" + text.replace("'", "'\\''") + "'")).containsExactly(text);
        readOrRefuse(() -> ShellWords.split(text));
        readOrRefuse(() -> BulkInputTest.lines(input));
        Path log = Files.createTempFile("bulk", ".csv");
        try {
            Files.writeString(log, "line,input,job,exit_code,hosts,started,seconds\n" + text, ISO_8859_1);
            readOrRefuse(() -> BulkInputTest.unfinished(log, "a\nb\n"));
        } finally {
            Files.delete(log);
        }
    }

    private static void readOrRefuse(ThrowableAssert.ThrowingCallable reader) {
        Throwable refusal = catchThrowable(reader);
        if (refusal != null) {
            assertThat(refusal).isExactlyInstanceOf(IllegalArgumentException.class);
        }
    }
}
