package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.job.internal.shared.LocalFiles;
import io.tbon.testkit.Command;
import io.tbon.testkit.Needs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class StagingIT {
    @RegisterExtension
    static final StandingInstance INSTANCE = new StandingInstance("--size 1");

    @TempDir
    Path directory;

    /** One job runs in another instance, and the other's program is in no command line. */
    @Test
    void stagingRemovesTheOldVersionsThatNoJobNeeds() {
        Needs.that(LocalFiles.isSeenOnlyHere(directory), "a temporary directory on a local disk");
        Command script = Command.bash("""
                stage() { printf '#!/bin/sh\\n%s\\n# %s\\n' "$3" $2 >$1; chmod +x $1; $TBON run -n 1 --stage staged "${@:4}" ./$1; }
                await() { until [ -e $1 ]; do sleep 0.05; done; }
                versions() { echo $(tail -qn 1 staged/* | cut -c 3- | sort); }
                hold='until [ -e go ]; do sleep 0.05; done; tail -n 1 "$ME"'
                mkdir staged; echo '# mine' >staged/solver.sh
                stage solver.sh unused; stage other.sh another
                id=$(stage solver.sh listed "ME=\\$0 exec sh -c 'touch listed; $hold'" --detach); await listed
                (unset TBON_URI; stage solver.sh running "ME=\\$0; touch running; $hold") >said & await running
                touch -d '2 hours ago' staged/*
                $TBON copy staged/solver.sh $PWD/staged/solver-tbon-0123456789abcdef.sh; rm staged/*0123456789abcdef.sh; versions
                stage solver.sh young; stage solver.sh latest; versions
                touch go; $TBON attach $id; wait; cat said
                """);

        assertThat(INSTANCE.through(Client.JVM, script)
                        .in(directory)
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly(
                        "another listed mine running unused",
                        "another latest listed mine running young",
                        "# listed",
                        "# running");
    }
}
