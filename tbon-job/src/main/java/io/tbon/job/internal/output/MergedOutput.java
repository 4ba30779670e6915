package io.tbon.job.internal.output;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.job.Output;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Takes the messages of a job's processes, and merges them into a queue while that has room. A message is answered only
 * when the queue has room again, which is what slows the ranks. One thread uses it, and gives it the time.
 */
final class MergedOutput {
    private final OutputQueue queue;
    private final LineMerger stdout;
    private final LineMerger stderr;
    private final Queue<Message> unmerged = new ArrayDeque<>();
    private final Queue<Runnable> unanswered = new ArrayDeque<>();
    private final Queue<Output> interjections = new ArrayDeque<>();
    private boolean lineBreaks = true;

    private record Message(Payload frames, Runnable answer) {}

    /** With {@code oneStream}, standard error's lines go between those of standard output. */
    MergedOutput(OutputQueue queue, OutputBudget budget, int ranks, Labels labels, boolean oneStream) {
        this.queue = queue;
        boolean alone = ranks == 1 && !oneStream;
        stdout = new LineMerger(Output.Stream.STDOUT, alone, labels, budget, this::pass);
        stderr = oneStream ? stdout : new LineMerger(Output.Stream.STDERR, alone, labels, budget, this::pass);
    }

    /** Leaves it to the reader to end a rank's unfinished line where another's follows. */
    void omitLineBreaks() {
        lineBreaks = false;
    }

    /** Says that more ranks will write than the job began with. */
    void expectSeveralRanks() {
        stdout.expectSeveralWriters();
        stderr.expectSeveralWriters();
    }

    /** Puts a line on standard error, as soon as no rank's line is half shown there. */
    void interject(Output line) {
        interjections.add(line);
        passInterjections();
    }

    void receive(Payload frames, Runnable answer) {
        unmerged.add(new Message(frames, answer));
    }

    /** Merges and answers as many messages as there is room for. */
    void proceed(long nowNs) {
        while (!queue.isFull() && !(unanswered.isEmpty() && unmerged.isEmpty())) {
            if (unanswered.isEmpty()) {
                mergeNext(nowNs);
                queue.publish();
            } else {
                unanswered.remove().run();
            }
        }
    }

    /** Returns whether time alone could make more appear. */
    boolean needsTick() {
        return unmerged.isEmpty() && unanswered.isEmpty() && (stdout.needsTick() || stderr.needsTick());
    }

    /** The rest of a line may be among the messages that wait, so time counts only while there are none. */
    void tick(long nowNs) {
        if (unmerged.isEmpty() && unanswered.isEmpty()) {
            stdout.tick(nowNs);
            stderr.tick(nowNs);
            queue.publish();
        }
    }

    /** Merges all that is left, since no rank will write again. */
    void end(long nowNs) {
        try {
            while (!unmerged.isEmpty()) {
                mergeNext(nowNs);
            }
            stdout.endAll(nowNs);
            stderr.endAll(nowNs);
            passInterjections();
        } finally {
            queue.end();
            while (!unanswered.isEmpty()) {
                unanswered.remove().run();
            }
        }
    }

    private void passInterjections() {
        while (!interjections.isEmpty() && !stderr.hasHalfShownLine()) {
            queue.add(interjections.remove());
        }
    }

    private void pass(Output piece) {
        if (lineBreaks || !SharedStream.isLineBreak(piece)) {
            queue.add(piece);
        }
    }

    private void mergeNext(long nowNs) {
        Message message = unmerged.remove();
        unanswered.add(message.answer());
        PayloadReader in = message.frames().reader();
        while (in.hasRemaining()) {
            OutputFrame frame = OutputFrame.read(in);
            (frame.stream() == Output.Stream.STDOUT ? stdout : stderr).accept(frame, nowNs);
        }
        passInterjections();
    }
}
