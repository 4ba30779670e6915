package io.tbon.cli;

import io.tbon.testkit.Command;
import io.tbon.testkit.Running;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One {@code tbon start} for all the tests of a class. */
final class StandingInstance implements BeforeAllCallback, AfterAllCallback {
    private final Object[] words;
    private @Nullable Running instance;
    private String uri = "";

    StandingInstance(String options) {
        words = ("start " + options).split(" ");
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        instance = Command.tbon(words).deadline(Duration.ofMinutes(10)).start();
        uri = instance.awaitStdout(text -> text.endsWith("\n")).strip();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (instance != null) {
            instance.close();
        }
    }

    /** Returns the command, which reaches this instance through that client. */
    Command through(Client client, Command command) {
        return client.of(command).env("TBON_URI", uri).deadline(Duration.ofMinutes(1));
    }
}
