package io.tbon.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class CommandTest {
    @Test
    void returnsTheExitCodeAndBothStreams() {
        Result result = Command.bash("cat; echo \"$1\" >&2; exit 3", "two words")
                .stdin("in")
                .run();

        assertThat(result).isEqualTo(new Result(3, "in", "two words\n"));
    }

    @Test
    void failsPastTheDeadline() {
        assertThatThrownBy(Command.of("sleep", 60).deadline(Duration.ofMillis(50))::run)
                .hasMessageContaining("deadline");
    }

    @Test
    void closingEndsTheCommandsChildren() {
        ProcessHandle child;
        try (Running running = Command.bash("sleep 60 & echo $!; wait").start()) {
            String pid = running.awaitStdout(text -> text.endsWith("\n")).strip();
            child = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
        }

        await().until(() -> child.info().command().isEmpty());
    }
}
