package io.tbon.job.internal.environment;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulerVariablesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n9 n10 n12           | n[9-10,12]
            gpu1 n08 n09 n10     | gpu1,n[08-10]
            login n n1 n2 n03 x1 | login,n,n[1-2,03],x1
            """)
    void aStepsNodesAreWrittenAsSlurmWritesThem(String names, String list) {
        assertThat(SchedulerVariables.withRanges(List.of(names.split(" ")))).isEqualTo(list);
    }
}
