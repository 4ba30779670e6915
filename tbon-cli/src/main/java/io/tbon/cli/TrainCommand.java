package io.tbon.cli;

import io.tbon.cli.caller.Console;
import io.tbon.cli.command.Arguments;
import io.tbon.cli.command.Subcommand;
import io.tbon.cli.command.Syntax;
import io.tbon.internal.shared.settings.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** {@code tbon train}: writes the start-up archive, checks that the JVM uses it, and prints the gain. */
final class TrainCommand implements Subcommand {
    @Override
    public Syntax syntax() {
        return new Syntax("train", "Writes the JVM's start-up archive from a training run, and prints the gain.")
                .flag("no-compare", "Do not time the gain")
                .example("tbon train");
    }

    @Override
    public int run(Arguments arguments) throws IOException, InterruptedException {
        String archive = System.getProperty("tbon.archive");
        if (archive == null) {
            throw new IllegalArgumentException("only bin/tbon knows where the archive goes: run bin/tbon train");
        }
        try (Training training = new Training(Path.of(archive))) {
            Training.Use use = training.writeArchive();
            Console.print("wrote " + Path.of(archive).toRealPath() + "\n");
            Console.print(use.archived() + " of the " + use.loaded() + " classes of a small job come from it\n");
            if (!arguments.has("no-compare")) {
                Training.Gain gain = training.compare();
                Console.print(String.format(
                        Locale.ROOT,
                        "that job takes %d ms with it and %d ms without: %.1f times as fast\n",
                        gain.with().toMillis(),
                        gain.without().toMillis(),
                        Values.seconds(gain.without()) / Values.seconds(gain.with())));
            }
        }
        return 0;
    }
}
