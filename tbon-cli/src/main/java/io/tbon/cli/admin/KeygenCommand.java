package io.tbon.cli.admin;

import io.tbon.bootstrap.SecretFile;
import io.tbon.cli.caller.Failures;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import java.io.IOException;
import java.nio.file.Path;

/** {@code tbon keygen}: a secret for daemons. */
public final class KeygenCommand implements Subcommand {
    @Override
    public Syntax syntax() {
        return new Syntax("keygen FILE", "Writes a new secret for tbon daemon, which only you can read.")
                .operands("FILE")
                .note("It never overwrites a file. Give each host a copy, with the same mode.\n")
                .example("tbon keygen /etc/tbon/secret");
    }

    @Override
    public int run(Arguments arguments) {
        Path file = arguments.operandPath(0);
        try {
            SecretFile.create(file);
        } catch (IOException e) {
            throw Failures.cannot("write the secret", file, e);
        }
        return 0;
    }
}
