package io.tbon.job.internal.ranks;

import io.tbon.job.Signal;
import io.tbon.job.internal.posix.Newcomers;
import io.tbon.job.internal.posix.Sessions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Lets the jobs that are ending share their scans of the host's processes. A scan for each would keep the reactor from all
 * other jobs for a time that grows as the square of their number. For the reactor's thread.
 */
final class SessionScans {
    private final Executor reactor;
    private final Set<Integer> uncollected;
    private final Map<Signal, Set<Integer>> signals = new LinkedHashMap<>();
    private final List<Question> questions = new ArrayList<>();
    private Newcomers latest = Newcomers.EVERYONE;

    /** Includes the processes of every job that waits for a scan, and is null while none does. */
    private @Nullable Newcomers awaited;

    private record Question(Set<Integer> leaders, Runnable ifEmpty) {}

    SessionScans(Executor reactor, Set<Integer> uncollected) {
        this.reactor = reactor;
        this.uncollected = uncollected;
    }

    Newcomers newcomersFromNow() {
        latest = latest.fromNow();
        return latest;
    }

    /** Signals the sessions' members: at once, or for a signal that ends a job, after the tasks that are queued. */
    void signal(Set<Integer> leaders, Newcomers among, Signal signal) {
        if (signal.endsJob()) {
            signals.computeIfAbsent(signal, first -> new HashSet<>()).addAll(leaders);
            schedule(among);
        } else {
            sendSignals();
            Sessions.signal(leaders, signal.number(), among);
        }
    }

    /** Runs the task, after those that are queued, if nothing runs any more in these sessions, whose leaders have ended. */
    void ifEmpty(Set<Integer> leaders, Newcomers among, Runnable task) {
        questions.add(new Question(Set.copyOf(leaders), task));
        schedule(among);
    }

    private void schedule(Newcomers among) {
        if (awaited == null) {
            reactor.execute(() -> {
                try {
                    sendSignals();
                } finally {
                    answerQuestions();
                }
            });
        }
        awaited = awaited == null ? among : awaited.union(among);
    }

    private void sendSignals() {
        Newcomers among = Objects.requireNonNullElse(awaited, Newcomers.EVERYONE);
        signals.forEach((signal, leaders) -> {
            // The number of a leader that was collected meanwhile may go to a stranger.
            leaders.retainAll(uncollected);
            Sessions.signal(leaders, signal.number(), among);
            if (signal != Signal.KILL) {
                // A stopped process would otherwise sleep through its grace period.
                Sessions.signal(leaders, Signal.CONT.number(), among);
            }
        });
        signals.clear();
    }

    private void answerQuestions() {
        Newcomers among = Objects.requireNonNullElse(awaited, Newcomers.EVERYONE);
        awaited = null;
        List<Question> asked = List.copyOf(questions);
        questions.clear();
        Set<Integer> leaders = new HashSet<>();
        asked.forEach(question -> leaders.addAll(question.leaders));
        Set<Integer> alive = leaders.isEmpty() ? leaders : Sessions.stillAlive(leaders, among);
        for (Question question : asked) {
            if (Collections.disjoint(alive, question.leaders)) {
                question.ifEmpty.run();
            }
        }
    }
}
