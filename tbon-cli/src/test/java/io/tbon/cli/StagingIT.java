package io.tbon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Command;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class StagingIT {
    @RegisterExtension
    static final StandingInstance INSTANCE = new StandingInstance("--size 1");

    @TempDir
    Path directory;

    @Test
    void stagingRemovesTheOldVersionsThatNoJobNeeds() {
        Command script = Command.bash("""
                stage() { printf '#!/bin/sh\\n%s\\n# %s\\n' "$3" $2 >$1; chmod +x $1; $TBON run -n 1 --stage staged "${@:4}" ./$1; }
                mkdir staged; echo '# mine' >staged/solver.sh
                stage solver.sh unused; stage other.sh another
                id=$(stage solver.sh running 'until [ -e go ]; do sleep 0.05; done; tail -n 1 "$0"' --detach)
                touch -d '2 hours ago' staged/*
                stage solver.sh young; stage solver.sh latest
                echo $(tail -qn 1 staged/* | cut -c 3- | sort)
                touch go; $TBON attach $id
                """);

        assertThat(INSTANCE.through(Client.JVM, script)
                        .in(directory)
                        .run()
                        .succeeded()
                        .lines())
                .containsExactly("another latest mine running young", "# running");
    }
}
