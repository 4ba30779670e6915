package io.tbon.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.pmi.SimulatedTree.Client;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Replays what real MPI libraries sent to a server that they were content with, and expects that server's replies. A
 * line holds the rank, {@code C:} for the client or {@code S:} for the server, and the message.
 */
class TranscriptTest {
    private static final Pattern LINE = Pattern.compile("(\\d) ([CS]): (.*)");

    @ParameterizedTest
    @CsvSource({
        "impi-pmi1-2node, 2, 0 finalized",
        "libpmi2-2node, 2, 0 finalized",
        "libpmi2-abort, 1, 1 aborted 1 bye; now",
        "mpich4-abort, 1, '1 aborted 42 '",
        "mpich4-name, 1, 0 finalized",
        "mpich4-pmi1-2node, 2, 0 finalized",
        "mpich5-abort, 1, 1 aborted 42 abort",
        "mpich5-pmi1-2node, 2, 0 finalized",
        "mpich5-spawn-refused, 1, 0 finalized",
        "mvapich-pmi2-2node, 2, 0 finalized"
    })
    void realLibraryGetsTheRepliesThatItGotBefore(String name, int brokers, String ending) throws IOException {
        String transcript = read(name);
        String keySpace = Pattern.compile("kvs_\\d+")
                .matcher(transcript)
                .results()
                .findFirst()
                .orElseThrow()
                .group();
        SimulatedTree tree = new SimulatedTree(brokers, brokers);
        List<Client> clients = tree.open(keySpace, RankMap.block(BrokerSet.range(0, brokers), 4)).ranks().stream()
                .map(rank -> tree.new Client(rank))
                .toList();
        List<StringBuilder> expected =
                Stream.generate(StringBuilder::new).limit(4).toList();
        List<StringBuilder> actual =
                Stream.generate(StringBuilder::new).limit(4).toList();

        LINE.matcher(transcript).results().forEach(line -> {
            int rank = Integer.parseInt(line.group(1));
            String message = line.group(3).replace("\\n", "\n");
            if (line.group(2).equals("C")) {
                actual.get(rank).append(clients.get(rank).say(message));
            } else {
                expected.get(rank).append(message);
            }
        });

        for (int rank = 0; rank < 4; rank++) {
            assertThat(withoutReasons(actual.get(rank) + clients.get(rank).say("")))
                    .as("replies to rank %d", rank)
                    .isEqualTo(withoutReasons(expected.get(rank).toString()));
        }
        assertThat(clients.stream().flatMap(client -> client.events.heard.stream()))
                .contains(ending)
                .noneMatch(event -> event.contains("broke") || event.contains("failed"));
    }

    /** Clients look only at whether a code is 0. */
    private static String withoutReasons(String replies) {
        return replies.replaceAll("rc=-?1 msg=\\S+", "refused");
    }

    private static String read(String name) throws IOException {
        try (InputStream in = TranscriptTest.class.getResourceAsStream("/transcripts/" + name + ".txt")) {
            return new String(in.readAllBytes(), ISO_8859_1);
        }
    }
}
