package io.tbon.internal.wire;

import io.tbon.Payload;
import io.tbon.PayloadReader;
import io.tbon.PayloadWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Sends and opens single datagrams. Each begins with the wire version, the sender's number and the address to answer to, and that much is
 * the same in every version, so that any two can refuse each other by name.
 *
 * <p>Where a process has several addresses, a knock that it answers shows which of them works from here.
 */
final class Postbox {
    private static final int MESSAGE = 0;
    private static final int KNOCK = 1;
    private static final int ANSWER = 2;

    private final int process;
    private final int version;
    private final Carrier carrier;
    private final Traffic traffic;

    /** Hears which address of a process has answered a knock. */
    interface Knocker {
        void onAnswer(int process, String addresses, String working);
    }

    Postbox(int process, int version, Carrier carrier, Traffic traffic) {
        this.process = process;
        this.version = version;
        this.carrier = carrier;
        this.traffic = traffic;
    }

    static boolean isOne(String addresses) {
        return addresses.indexOf(',') < 0;
    }

    /** Sends to each of the addresses. */
    void post(String addresses, Payload message, boolean large) {
        for (String address : routable(addresses)) {
            carrier.post(address, datagram(address, MESSAGE, message, large ? carrier.largestDatagramTo(address) : 0));
        }
    }

    /** A refusal at one of several addresses says nothing of the process, so only a single one is watched. */
    void ask(String addresses, Payload message) {
        if (isOne(addresses)) {
            carrier.ask(addresses, datagram(addresses, MESSAGE, message, 0));
        } else {
            post(addresses, message, false);
        }
    }

    /** Knocks at so many of the addresses, in the order in which their process prefers them. */
    void knock(String addresses, int most) {
        List<String> candidates = routable(addresses);
        for (String address : candidates.subList(0, Math.min(most, candidates.size()))) {
            Payload knock =
                    Payload.writer().putString(addresses).putString(address).build();
            carrier.post(address, datagram(address, KNOCK, knock, 0));
        }
    }

    void open(Payload datagram, Receiver receiver, Knocker knocker) {
        PayloadReader in = datagram.reader();
        int theirVersion = in.getInt();
        int sender = in.getInt();
        String address = in.getString();
        if (theirVersion != version) {
            if (in.hasRemaining()) { // A bare envelope is such an answer itself.
                carrier.post(address, envelope(address).build());
            }
            receiver.onForeignVersion(sender, theirVersion, version);
            return;
        }
        traffic.messagesReceived++;
        int type = in.getInt();
        Payload body = in.rest();
        if (type == MESSAGE) {
            receiver.onDatagram(sender, address, body);
            return;
        }
        PayloadReader knock = body.reader();
        if (type == ANSWER) {
            knocker.onAnswer(sender, knock.getString(), knock.getString());
        } else if (knock.getString().equals(carrier.address())) {
            carrier.post(address, datagram(address, ANSWER, body, 0));
        }
    }

    /** Many hosts have one and the same address, on a bridge for containers, and it leads to this process itself. */
    private List<String> routable(String addresses) {
        if (isOne(addresses)) {
            return List.of(addresses);
        }
        List<String> found = new ArrayList<>(List.of(addresses.split(",", -1)));
        found.removeAll(List.of(carrier.address().split(",", -1)));
        found.removeIf(address -> carrier.addressTowards(address) == null);
        return found;
    }

    /** A reader skips what follows the fields that it knows, so zeros can fill a datagram up. */
    private Payload datagram(String address, int type, Payload body, int leastBytes) {
        Payload datagram = envelope(address).putInt(type).append(body).build();
        return datagram.length() >= leastBytes ? datagram : Payload.wrap(Arrays.copyOf(datagram.toArray(), leastBytes));
    }

    private PayloadWriter envelope(String address) {
        traffic.messagesSent++;
        String own = carrier.addressTowards(address);
        return Payload.writer()
                .putInt(version)
                .putInt(process)
                .putString(own == null ? carrier.address().split(",", -1)[0] : own);
    }
}
