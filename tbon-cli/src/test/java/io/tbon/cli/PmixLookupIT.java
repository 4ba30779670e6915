package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Command;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code PMIx_Lookup} as a program calls it without an MPI. */
class PmixLookupIT {
    private static final String LOOK_UP = """
            #include <pmix.h>
            #include <stdio.h>

            static void look_up(pmix_value_t wait) {
              pmix_pdata_t name = {.key = "missing"};
              pmix_info_t how[] = {{.key = PMIX_WAIT, .value = wait},
                                   {.key = PMIX_TIMEOUT, .value = {.type = PMIX_INT, .data.integer = 1}}};
              pmix_status_t status = PMIx_Lookup(&name, 1, how, 2);
              puts(status == PMIX_ERR_TIMEOUT ? "waited" : status == PMIX_ERR_NOT_FOUND ? "not found" : "other");
            }

            int main(void) {
              pmix_proc_t self;
              if (PMIx_Init(&self, NULL, 0) != PMIX_SUCCESS) return 1;
              look_up((pmix_value_t){.type = PMIX_INT, .data.integer = 0});
              look_up((pmix_value_t){.type = PMIX_BOOL, .data.flag = false});
              return PMIx_Finalize(NULL, 0);
            }
            """;

    @Test
    void aCountOfZeroWaitsForAllNamesAndAFalseFlagForNone(@TempDir Path directory) {
        Path program = PmixPrograms.compile(LOOK_UP, directory);

        assertThat(Command.tbon("run", "-n", 1, program).run().succeeded().lines())
                .containsExactly("waited", "not found");
    }
}
