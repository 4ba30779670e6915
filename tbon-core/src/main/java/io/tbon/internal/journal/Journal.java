package io.tbon.internal.journal;

import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.internal.control.Control.JournalAck;
import io.tbon.internal.control.JournalRecord;
import io.tbon.internal.control.JournalRecord.NewView;
import io.tbon.internal.control.JournalRecord.Suspension;
import io.tbon.internal.control.JournalRecordCodec;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.Neighbourhood;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.membership.ProcessState;
import io.tbon.internal.membership.ViewChanges;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The root numbers each record, and it goes down the tree of processes, once to each. A process keeps a record until all
 * below it have it, so that it can bring an orphan up to date.
 */
public final class Journal implements ViewChanges.Writer, EpochListener, Draining {
    /** With this much not yet everywhere, the root lets publishers wait. */
    private static final long WINDOW_BYTES = 16 << 20;

    private static final long ACK_EVERY_BYTES = WINDOW_BYTES / 32;
    private static final long RECORD_COST_BYTES = 256;

    private final Members members;
    private final ProcessState state;
    private final Loop loop;
    private final Neighbourhood peers;
    private final ArrayDeque<Kept> kept = new ArrayDeque<>();
    /** For each child process, the last record that it and all below it have. */
    private final Map<Integer, Long> children = new LinkedHashMap<>();

    private @Nullable Reader reader;
    private @Nullable Greeter greeter;
    private long lastPlace;
    private long keptBytes;
    private long unackedBytes;

    /** Acts on the journal. */
    public interface Reader {
        void onRecord(JournalRecord record);

        /** More records have reached every process below this one. */
        void onSpread();
    }

    /** Welcomes a child, with the last records up to a place. */
    public interface Greeter {
        void welcome(int child, long place, List<JournalRecord> kept);
    }

    /** Only a record that admits processes is also kept decoded. */
    private record Kept(
            Frame frame, long costBytes, @Nullable NewView admission) {}

    public Journal(Members members, ProcessState state, Loop loop, Neighbourhood peers) {
        this.members = members;
        this.state = state;
        this.loop = loop;
        this.peers = peers;
    }

    public void deliverTo(Reader newReader, Greeter newGreeter) {
        greeter = newGreeter;
        reader = newReader;
    }

    /** At the root, gives the record the next place. */
    @Override
    public void append(JournalRecord record) {
        take(nextFrame(record), record);
    }

    @Override
    public boolean isUpToDate(int process) {
        return children.getOrDefault(process, -1L) == lastPlace;
    }

    /** A new parent repeats all that it has kept, so some of its records are known. */
    public void onFrame(Frame frame) {
        if (frame.id() == lastPlace + 1) {
            take(frame, JournalRecordCodec.decode(frame.body()));
        }
    }

    /** Takes the last records up to a place. */
    public void onRecords(long place, List<JournalRecord> records) {
        for (int i = 0; i < records.size() && state.isMember(); i++) {
            if (place - records.size() + i == lastPlace) {
                append(records.get(i));
            }
        }
    }

    /** Begins at a place, with the last records up to it, which it only keeps for those below. */
    public void restore(long place, List<JournalRecord> records) {
        children.clear();
        kept.clear();
        keptBytes = 0;
        lastPlace = place - records.size();
        for (JournalRecord record : records) {
            keep(nextFrame(record), record);
        }
    }

    public long lastPlace() {
        return lastPlace;
    }

    /** The last record that this process and all below it have. */
    public long placeEverywhere() {
        return lastPlace - kept.size();
    }

    @Override
    public int unfinished() {
        return kept.size();
    }

    public void onAck(int process, long place) {
        if (place > children.getOrDefault(process, Long.MAX_VALUE)) {
            children.put(process, place);
            trimAndTell();
        }
    }

    @Override
    public void onEpoch(NewEpoch epoch) {
        BrokerSet now = BrokerSet.of(epoch.view().processes().children(members.process()));
        children.keySet().removeIf(child -> !now.contains(child));
        for (int child : now) {
            if (!children.containsKey(child)) {
                adopt(child);
            }
        }
        loop.execute(this::trimAndTell);
    }

    boolean hasRoom() {
        return keptBytes < WINDOW_BYTES && state.isMember() && !members.awaitsFirstEpoch();
    }

    /** The record that admitted a child is kept until the child has it, so while it is kept the child may lack its welcome. */
    private void adopt(int process) {
        children.put(process, placeEverywhere());
        boolean isNew = false;
        for (Kept one : kept) {
            isNew |= one.admission != null && one.admission.joined().contains(process);
        }
        if (isNew) {
            List<JournalRecord> records = new ArrayList<>();
            for (Kept one : kept) {
                records.add(one.admission != null ? one.admission : JournalRecordCodec.decode(one.frame.body()));
            }
            Objects.requireNonNull(greeter).welcome(process, lastPlace, records);
            return;
        }
        for (Kept one : kept) {
            peers.send(process, one.frame);
        }
    }

    private Frame nextFrame(JournalRecord record) {
        Payload encoded = members.hasOneProcess() ? Payload.EMPTY : JournalRecordCodec.encode(record);
        return Frame.of(Kind.RECORD, lastPlace + 1).withBody(encoded);
    }

    private void keep(Frame frame, JournalRecord record) {
        lastPlace++;
        // The root waits to hear that a suspension is everywhere, so it counts as enough for a prompt acknowledgement.
        long costBytes = record instanceof Suspension
                ? ACK_EVERY_BYTES
                : RECORD_COST_BYTES + frame.body().length();
        kept.add(new Kept(
                frame,
                costBytes,
                record instanceof NewView change && !change.joined().isEmpty() ? change : null));
        keptBytes += costBytes;
    }

    private void take(Frame frame, JournalRecord record) {
        keep(frame, record);
        for (int child : children.keySet()) {
            peers.send(child, frame);
        }
        Objects.requireNonNull(reader).onRecord(record);
        if (children.isEmpty()) {
            trim();
        }
    }

    private void trimAndTell() {
        if (trim()) {
            Objects.requireNonNull(reader).onSpread();
        }
    }

    private boolean trim() {
        long everywhere = lastPlace;
        for (long acked : children.values()) {
            everywhere = Math.min(everywhere, acked);
            if (everywhere <= placeEverywhere()) {
                return false;
            }
        }
        while (placeEverywhere() < everywhere) {
            long freedBytes = kept.removeFirst().costBytes;
            keptBytes -= freedBytes;
            unackedBytes += freedBytes;
        }
        if (unackedBytes >= ACK_EVERY_BYTES && members.process() != 0 && state.isMember()) {
            unackedBytes = 0;
            peers.tell(members.parentProcess(), new JournalAck(everywhere));
        }
        return true;
    }
}
