package io.tbon.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tbon.job.JobResult;
import io.tbon.job.internal.shared.RawText;
import io.tbon.testkit.Command;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The three things that a bulk reads: its lines, their words, and its log. */
class BulkInputTest {
    private static final String HEADER = "line,input,job,exit_code,hosts,started,seconds\n";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aListSavedOnWindowsReadsLikeAnyOther(String charset) throws IOException {
        byte[] saved = "\ufeffa b \r\n\r\n\u00e9\rlast".getBytes(charset);

        assertThat(lines(saved))
                .isEqualTo(lines("a b \n\n\u00e9\nlast\n".getBytes(UTF_8)))
                .containsExactly("1:a b ", "3:\u00e9", "4:last");
    }

    @Test
    void anEndlessLineIsRefusedAtTheLimit() {
        assertThatThrownBy(() -> lines("x".repeat(1 << 20).getBytes(UTF_8)))
                .hasMessageContaining("line 1 of the input is longer than the limit of 131071");
        assertThatThrownBy(() -> lines(new byte[9])).hasMessageContaining("NUL");
    }

    @Test
    void wordsAreSplitAsAShellSplitsThem() {
        String line = "a\\ b  'c \"$d\\' \"e\\\"\\f\\$\"g '' x#y # comment";

        assertThat(ShellWords.split(line))
                .isEqualTo(Command.bash("printf '%s\\n' " + line).run().lines())
                .hasSize(5);
        assertThat(List.of("a 'b", "a \"$HOME\"", "a | b", "a\\"))
                .allSatisfy(bad -> assertThatIllegalArgumentException().isThrownBy(() -> ShellWords.split(bad)));
    }

    @Test
    void aLineStaysTextInTheLogAndIsKnownAgain() throws IOException {
        Path path = directory.resolve("log");
        try (BulkLog log = BulkLog.open(path, false)) {
            log.add(new BulkTry(new TaskLines.Line(1, "=1+2,\"x\""), 1), JobResult.failure(0, ""), List.of());
            log.add(new BulkTry(new TaskLines.Line(2, "'b"), 1), JobResult.failure(1, ""), List.of());
        }

        assertThat(path).hasContent(HEADER + "1,\"'=1+2,\"\"x\"\"\",,0,,,\n2,''b,,1,,,\n");
        assertThat(unfinished(path, "=1+2,\"x\"\n'b\n")).containsExactly(2L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3,c,3,0,h,1.0,1.0", "3,c,3,0,h,1.0,1.0\r\n4,\"d", "3,c,3,0,h,1.0,1.0\r\n4,d,4,0"})
    void aLogThatWasSavedOnWindowsOrCutShortResumes(String end) throws IOException {
        Path path = Files.writeString(
                directory.resolve("log"),
                "\ufeff" + HEADER.replace("\n", "\r\n") + "2,b,1,1,h,1.0,1.0\r\n2,b,2,0,h,1.0,1.0\r\n" + end);

        assertThat(unfinished(path, "a\nb\nc\nd\n")).containsExactly(1L);
        assertThat(Files.readString(path).strip()).endsWith("3,c,3,0,h,1.0,1.0");
    }

    @ParameterizedTest
    @ValueSource(strings = {",", ";", "\t"})
    void aLogThatASpreadsheetHasRearrangedGoesOnInItsNewForm(String separator) throws IOException {
        String saved = "Exit_Code| Line |note|input\n0|1|fine|a\n|2||b\n".replace("|", separator);
        Path path = Files.writeString(directory.resolve("log"), saved);

        assertThat(unfinished(path, "a\nb\n")).containsExactly(2L);
        try (BulkLog log = BulkLog.open(path, true)) {
            log.add(new BulkTry(new TaskLines.Line(2, "b"), 1), JobResult.failure(0, ""), List.of());
        }

        assertThat(path).hasContent(saved + "0|2||b\n".replace("|", separator));
        assertThat(unfinished(path, "a\nb\n")).isEmpty();
    }

    @Test
    void numbersAndNotesAsASpreadsheetSavesThemAreRead() throws IOException {
        String saved = "line,input,exit_code,note\r\n1,7,0,\r\n2,-5,0,\r\n3,1.5,0,\"two\nlines\"";
        Path path = Files.writeString(directory.resolve("log"), saved);

        assertThat(unfinished(path, "007\n-5\n1.50\n")).isEmpty();
        assertThatThrownBy(() -> unfinished(path, "008\n-5\n1.50\n")).hasMessageContaining("another input");
        assertThat(path).hasContent(saved + "\n");
    }

    @Test
    void aCodeThatIsNoWholeNumberDoesNotRunItsLineAgain() throws IOException {
        Path path = Files.writeString(directory.resolve("log"), HEADER + "1,a,1,0.0,h,1.0,1.0\n");

        assertThatThrownBy(() -> BulkLog.open(path, true))
                .hasMessageEndingWith("the exit_code in row 2 must be a whole number, not '0.0'");
    }

    @Test
    void aFileThatIsNoLogIsRefusedAndLeftAsItIs() throws IOException {
        for (String text : List.of("results", "a,b\n1,2", HEADER + "x,y\n")) {
            Path path = Files.writeString(directory.resolve("log"), text);

            assertThatThrownBy(() -> BulkLog.open(path, true)).hasMessageContaining("is no log of tbon bulk");
            assertThat(Files.readString(path)).isEqualTo(text);
        }
    }

    static List<Long> unfinished(Path path, String input) throws IOException {
        try (BulkLog log = BulkLog.open(path, true)) {
            return log.catchUp(new TaskLines(new ByteArrayInputStream(input.getBytes(UTF_8)), false), () -> {}).stream()
                    .map(TaskLines.Line::number)
                    .toList();
        }
    }

    static List<String> lines(byte[] input) throws IOException {
        TaskLines lines = new TaskLines(new ByteArrayInputStream(input), false);
        List<String> all = new ArrayList<>();
        for (TaskLines.Line line = lines.next(); line != null; line = lines.next()) {
            all.add(line.number() + ":" + RawText.decode(line.text()));
        }
        return all;
    }
}
