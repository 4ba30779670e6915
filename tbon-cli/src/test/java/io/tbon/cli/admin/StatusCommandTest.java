package io.tbon.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.bootstrap.Status;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusCommandTest {
    private final Status status = new Status(
            IntStream.range(0, 10_000)
                    .mapToObj(broker -> new Member(broker, broker - 1, stateOf(broker), "n" + broker, 7, 1))
                    .toList(),
            List.of(),
            BrokerSet.range(0, 10_000),
            List.of());

    @Test
    void tenThousandBrokersAreFoldedRoundTheSickOnes() {
        assertThat(StatusCommand.table(status, false).lines().map(line -> line.strip()
                        .replaceAll(" +", " ")))
                .containsExactly(
                        "BROKERS COUNT STATE HOSTS SLOTS",
                        "0-99 100 running n0 to n99 0/0",
                        "100-139 40 lost n100 to n139 0/0",
                        "140-9998 9859 running n140 to n9998 0/0",
                        "9999 1 offline n9999 0/0");
    }

    @Test
    void allGivesEachItsRow() {
        assertThat(StatusCommand.table(status, true)).hasLineCount(10_001);
    }

    @Test
    void aHostThatNeverJoinedHasNoPid() {
        Status absent = new Status(
                List.of(new Member(1, 0, BrokerState.OFFLINE, "n1", 0, 0)), List.of(), BrokerSet.EMPTY, List.of());

        assertThat(StatusCommand.table(absent, false)).containsPattern("offline +- +n1\n");
    }

    private static BrokerState stateOf(int broker) {
        return broker >= 100 && broker < 140
                ? BrokerState.LOST
                : broker == 9999 ? BrokerState.OFFLINE : BrokerState.RUNNING;
    }
}
