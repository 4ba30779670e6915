package io.tbon.internal.broker;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where each process is. A process knows its neighbours as they join, and everyone once the root has sent the whole
 * list, which it decodes only when it is first asked about a stranger. Any thread may ask.
 */
public final class Roster {
    private final Int2ObjectHashMap<Entry> entries = new Int2ObjectHashMap<>();
    private Payload undecoded = Payload.EMPTY;

    /** One process. The address is the network's to read. */
    public record Entry(int process, String address, String host, long pid) {
        Payload encode() {
            return Payload.writer()
                    .putInt(process)
                    .putString(address)
                    .putString(host)
                    .putLong(pid)
                    .build();
        }

        static Entry read(PayloadReader in) {
            return new Entry(in.getInt(), in.getString(), in.getString(), in.getLong());
        }
    }

    synchronized void add(Entry entry) {
        entries.put(entry.process(), entry);
    }

    synchronized void addAll(Payload encodedEntries) {
        undecoded = encodedEntries;
    }

    synchronized @Nullable Entry get(int process) {
        Entry known = entries.get(process);
        if (known == null || known.host().isEmpty()) {
            for (PayloadReader in = undecoded.reader(); in.hasRemaining(); ) {
                add(Entry.read(in));
            }
            undecoded = Payload.EMPTY;
        }
        return entries.get(process);
    }
}
