package io.tbon.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.job.internal.shared.JobResultCodec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobSpecTest {
    private final JobSpec everything = JobSpec.builder()
            .program(Program.of("a", "").withRanks(2).withVariable("X", "1").withDirectory("sub"))
            .program(Program.of("b").withRanks(3))
            .ranksPerBroker(2)
            .mapping(JobSpec.Mapping.CYCLIC)
            .pmi(JobSpec.Pmi.PORT)
            .brokers(BrokerSet.parse("1-3,8"))
            .excludedBrokers(BrokerSet.of(0))
            .slots(3, 1, 3)
            .label(true)
            .outputFiles("%r.log")
            .environment(List.of(Payload.of("HOME=/")))
            .variable("Y", "a=b")
            .directory("/srv")
            .placement(PlacementRules.DEFAULT
                    .withAffinity(Affinity.parse("core:2")
                            .withBinding(Resource.NUMA)
                            .withRanksPer(3, Resource.SOCKET)
                            .withRanking(Resource.L3CACHE)
                            .within("0-7")
                            .withGpusPerRank(2))
                    .withHostAffinities(Map.of("a", Affinity.parse("user:0,1")))
                    .withProgramHosts(List.of(List.of(), List.of("a")))
                    .withPlaces(Collections.nCopies(5, new RankPlace("a", "core:1")))
                    .withRanking(JobSpec.Mapping.BLOCK)
                    .withMapReport(PlacementRules.MapReport.BEFORE_START)
                    .withBindingsReported(true))
            .hostVariable("a", "Z", "1")
            .inheritOnly(1, List.of("HOME"))
            .inputRank(2)
            .lineBreaks(false)
            .exitCodesReported(true)
            .timeout(Duration.ofSeconds(5))
            .killGrace(Duration.ZERO)
            .keepGoing(true)
            .input(true)
            .valueBytes(7)
            .build();

    @Test
    void slotsKeepTheirOrderAndAHostsCountOfThemTakesNoRoom() {
        JobSpecBuilder job = JobSpec.builder().command("true");
        int[] order = {3, 3, 0, 3, 1, 1, 1};

        assertThat(JobSpec.decode(job.slots(order).build().encode()).slots()).containsExactly(order);
        assertThat(job.slots(new int[100_000]).build().encode().length())
                .isEqualTo(job.slots(0).build().encode().length());
    }

    @Test
    void everySettingSurvivesEncodingAndCopying() {
        assertThat(JobSpec.decode(everything.encode()))
                .usingRecursiveComparison()
                .withEqualsForType(Payload::equals, Payload.class)
                .isEqualTo(everything);
        assertThat(everything.toBuilder().build().encode()).isEqualTo(everything.encode());
        assertThat(everything.ranks()).isEqualTo(5);
    }

    @Test
    void anEncodingThatIsCutShortIsRefused() {
        Payload whole = everything.encode();
        for (int length = 0; length < whole.length(); length++) {
            Payload part = whole.slice(0, length);
            assertThatIllegalArgumentException().isThrownBy(() -> JobSpec.decode(part));
        }
    }

    @Test
    void theCallersEnvironmentAndDirectoryAreTheDefaults() {
        JobSpec spec = JobSpec.builder().command("true").directory("sub").build();

        assertThat(spec.environment()).contains(Payload.of("PATH=" + System.getenv("PATH")));
        assertThat(spec.directory().text())
                .isEqualTo(Path.of("sub").toAbsolutePath().toString());
    }

    @Test
    void contradictionsAreRefusedByName() {
        refused(() -> JobSpec.builder().build(), "needs a program");
        refused(() -> JobSpec.builder().command("true").mock(true).build(), "a mock job runs no program");
        refused(() -> JobSpec.builder().command("a").command("b").build(), "needs its number of ranks");
        refused(
                () -> JobSpec.builder()
                        .program(Program.of("a").withRanks(2))
                        .ranks(3)
                        .build(),
                "its programs have 2");
        refused(() -> JobSpec.builder().ranks(0), "must be 1 to 16777216, not 0");
        refused(() -> JobSpec.builder().variable(Payload.of("NAME")), "NAME=VALUE");
        refused(() -> JobSpec.builder().command("a\0b"), "NUL");
        refused(() -> JobSpec.builder().timeout(Duration.ZERO), "more than zero");
    }

    @Test
    void aResultSurvivesEncoding() {
        JobResult result =
                new JobResult(3, "why", 4, Duration.ofMillis(1), Duration.ofMillis(2), List.of(Duration.ofNanos(5)), 8);

        assertThat(JobResultCodec.decode(JobResultCodec.encode(result))).isEqualTo(result);
    }

    private static void refused(Runnable mistake, String cause) {
        assertThatIllegalArgumentException().isThrownBy(mistake::run).withMessageContaining(cause);
    }
}
