package io.tbon.perf.logp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PLogPTest {
    /** Padded, and with seven decimals, as logp_mpi writes it. */
    private static final String FILE = """
            # LogP network performance data: demo
            # Latency = 0.0000200
            # time      bytes os        os_min    os_cnfint or        or_min    or_cnfint g
            1700000000       0 0.0000020 0.0000015 0.0000001 0.0000030 0.0000025 0.0000002 0.0000040
            1700000001    1024 0.0000030 0.0000024 0.0000001 0.0000040 0.0000033 0.0000002 0.0000080
            """;

    @TempDir
    Path directory;

    @Test
    void readsTheColumnsInTheOrderOfTheHeader() throws IOException {
        PLogP network = read(FILE);

        assertThat(network.name()).isEqualTo("demo");
        assertThat(network.latencyNs()).isEqualTo(20_000);
        assertThat(network.rows().get(1).send()).isEqualTo(new PLogP.Overhead(3e-6, 2.4e-6, 1e-7));
        assertThat(network.rows().get(1).receive()).isEqualTo(new PLogP.Overhead(4e-6, 3.3e-6, 2e-7));
        assertThat(network.warnings()).isEmpty();
    }

    @Test
    void interpolatesBetweenRowsAndExtrapolatesPastThem() throws IOException {
        PLogP network = read(FILE);

        assertThat(List.of(network.gapNs(0), network.gapNs(512), network.gapNs(1024), network.gapNs(2048)))
                .containsExactly(4_000L, 6_000L, 8_000L, 12_000L);
        assertThat(network.sendOverheadNs(512)).isEqualTo(2_500);
        assertThat(network.receiveOverheadNs(2048)).isEqualTo(5_000);
    }

    @Test
    void aCostThatFallsAtTheEndStaysAtItsLastValue() throws IOException {
        assertThat(read(FILE.replace("0.0000080", "0.0000010")).gapNs(1 << 20)).isEqualTo(1_000);
    }

    @Test
    void warnsWhereAnOverheadExceedsTheGap() throws IOException {
        assertThat(read(FILE.replace("0.0000080", "0.0000035")).warnings())
                .singleElement()
                .asString()
                .startsWith("or exceeds g at 1024 bytes");
    }

    @Test
    void aFileAsPeopleSaveItReadsLikeACleanOne() throws IOException {
        String saved = "\uFEFF" + FILE.strip().replace("\n", " \r\n\r\n").replace(" 0.0", "\t0.0");

        assertThat(read(saved).toString()).isEqualTo(read(FILE).toString());
    }

    @Test
    void writesThreeHeaderLinesAndNineDecimalsInShortLines() throws IOException {
        Path file = directory.resolve("written");
        new PLogP("a\nb".repeat(100), 123e-9, read(FILE).rows()).write(file);

        List<String> lines = Files.readAllLines(file);
        assertThat(lines).hasSize(5).allMatch(line -> line.length() < 127);
        assertThat(lines.get(1)).isEqualTo("# Latency = 0.000000123");
        assertThat(lines.get(4)).endsWith(" 0.000008000");
        assertThat(PLogP.read(file).rows()).isEqualTo(read(FILE).rows());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0.0000080|fast|:5: g must be a number",
                "0.0000080|NaN|:5: g must be a number",
                "0.0000080|-1|:5: g must be from 0",
                "0.0000080|1 2|:5: a row has the 9 columns",
                "1024|0|:5: a second row for 0 bytes",
                "1024|10.5|:5: bytes must be a whole number",
                "0.0000200|20us|:2: the latency must be a number",
                "Latency|Delay|:4: a line like",
                "170000000|#|: there is no row"
            })
    void aBadLineIsNamedWithItsCause(String good, String bad, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> read(FILE.replace(good, bad)))
                .withMessageContaining("net.logp" + message);
    }

    private PLogP read(String text) throws IOException {
        return PLogP.read(Files.writeString(directory.resolve("net.logp"), text));
    }
}
