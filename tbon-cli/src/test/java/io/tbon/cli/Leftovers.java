package io.tbon.cli;

import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a finished command must not leave behind. */
final class Leftovers {
    private Leftovers() {}

    /** A zombie has no command, and counts as ended: a container may have nobody to reap it. */
    static boolean isRunning(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().command())
                .isPresent();
    }

    static void awaitEnd(long pid) {
        await("the end of process " + pid).atMost(Duration.ofSeconds(30)).until(() -> !isRunning(pid));
    }

    static void awaitStopped(long pid, boolean stopped) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") T ") == stopped);
    }
}
