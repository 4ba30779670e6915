package io.tbon.perf.replay.internal.stage;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import io.tbon.perf.replay.internal.trace.Action;
import io.tbon.perf.replay.internal.trace.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One rank's actions on their way to its broker, whose host need not see the trace's file. */
record Part(long job, int rank, List<Action> actions) {
    private static final List<Verb> VERBS = List.of(Verb.values());

    static Part decode(Payload encoded) {
        PayloadReader fields = encoded.reader();
        Part part = new Part(fields.getLong(), fields.getInt(), new ArrayList<>());
        while (fields.hasRemaining()) {
            part.actions.add(new Action(
                    VERBS.get(fields.getInt()),
                    fields.getInt(),
                    fields.getInt(),
                    fields.getInt(),
                    fields.getInt(),
                    fields.getLong(),
                    longs(fields),
                    fields.getDouble()));
        }
        return part;
    }

    Payload encode() {
        PayloadWriter fields = Payload.writer().putLong(job).putInt(rank);
        for (Action action : actions) {
            fields.putInt(VERBS.indexOf(action.verb()))
                    .putInt(action.line())
                    .putInt(action.source())
                    .putInt(action.destination())
                    .putInt(action.tag())
                    .putLong(action.bytes())
                    .putInt(action.bytesByRank().size());
            action.bytesByRank().forEach(fields::putLong);
            fields.putDouble(action.amount());
        }
        return fields.build();
    }

    private static List<Long> longs(PayloadReader fields) {
        int count = fields.getInt();
        return count == 0
                ? List.of()
                : Stream.generate(fields::getLong).limit(count).toList();
    }
}
