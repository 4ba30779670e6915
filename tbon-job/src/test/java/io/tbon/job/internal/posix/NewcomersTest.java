package io.tbon.job.internal.posix;

import static org.assertj.core.api.Assertions.assertThat;

import io.tbon.testkit.Needs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NewcomersTest {
    private static final int OWN_PID = (int) ProcessHandle.current().pid();

    private final List<Process> children = new ArrayList<>();

    @AfterEach
    void endTheChildren() {
        children.forEach(Process::destroyForcibly);
    }

    @Test
    void theyAreTheNewProcessesWithoutOldOnesOrThreads() throws Exception {
        Needs.that(Files.exists(Path.of("/proc/sys/kernel/ns_last_pid")), "a kernel that tells its last pid");
        List<Integer> pids = List.of();
        // The numbers may go round in one try, and all are then listed.
        for (int tries = 0; tries < 3 && (pids.isEmpty() || pids.contains(OWN_PID)); tries++) {
            Newcomers newcomers = Newcomers.EVERYONE.fromNow();
            int child = startChild();
            FutureTask<List<Integer>> seenByANewThread = new FutureTask<>(() -> {
                int thread = Integer.parseInt(
                        Path.of("/proc/thread-self").toRealPath().getFileName().toString());
                List<Integer> found = newcomers.pids();
                assertThat(found).contains(child).doesNotContain(thread);
                return found;
            });
            new Thread(seenByANewThread).start();
            pids = seenByANewThread.get();
        }

        assertThat(pids).doesNotContain(OWN_PID);
    }

    @Test
    void everyProcessCountsWhereTheNumbersMayHaveGoneRound() throws IOException {
        int child = startChild();
        long nowNs = System.nanoTime();
        long noLimit = Long.MAX_VALUE;
        Newcomers tooManyForks = new Newcomers(child - 1, 1, nowNs, nowNs, 0);
        Newcomers lowerNumbersNow = new Newcomers(Integer.MAX_VALUE, noLimit, nowNs, nowNs, 0);
        Newcomers longAgo = new Newcomers(child - 1, noLimit, nowNs, nowNs - 60_000_000_000L, 0);

        assertThat(List.of(tooManyForks, lowerNumbersNow, longAgo))
                .allSatisfy(newcomers -> assertThat(newcomers.pids()).contains(OWN_PID, child));
    }

    @Test
    void aUnionBeginsAtTheEarlierMoment() throws IOException {
        Newcomers earlier = Newcomers.EVERYONE.fromNow();
        int child = startChild();
        Newcomers later = earlier.fromNow();
        startChild();

        assertThat(later.union(earlier).pids()).contains(child);
        assertThat(earlier.union(later).pids()).contains(child);
        assertThat(later.union(Newcomers.EVERYONE).pids()).contains(OWN_PID);
    }

    private int startChild() throws IOException {
        Process child = new ProcessBuilder("sleep", "600").start();
        children.add(child);
        return (int) child.pid();
    }
}
