package io.tbon.pmi.internal.port;

import io.tbon.pmi.internal.protocol.Greeting;
import io.tbon.pmi.internal.protocol.Greeting.Ticket;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code PMI_PORT}. The protocol has no authentication, so each {@code PMI_ID} is random and good once. */
public final class PortServer implements SocketLoop.Owner {
    private final SecureRandom random = new SecureRandom();
    private final Map<Integer, Ticket> tickets = new ConcurrentHashMap<>();
    /** Those that have been used too, until they are revoked. */
    private final Set<Ticket> issued = ConcurrentHashMap.newKeySet();

    /** Gives the id that admits the rank. Clients read it into a C int. */
    public int issue(Ticket ticket) {
        int id;
        do {
            id = random.nextInt(Integer.MAX_VALUE);
        } while (tickets.putIfAbsent(id, ticket) != null);
        issued.add(ticket);
        return id;
    }

    public void revoke(int id, Ticket ticket) {
        tickets.remove(id, ticket);
        issued.remove(ticket);
    }

    @Override
    public void accepted(PortConnection link) {
        Greeting greeting = new Greeting(tickets::remove, link::send);
        link.handleWith(
                (bytes, lengthBytes) -> {
                    if (!greeting.receive(bytes, 0, lengthBytes)) {
                        link.close();
                    } else if (greeting.isAdmitted()) {
                        link.trust();
                    }
                },
                greeting::close);
    }

    @Override
    public int expectedRanks() {
        return tickets.size();
    }

    @Override
    public void broke(IOException cause) {
        issued.forEach(ticket -> ticket.listener().failed(ticket.rank().rank(), cause));
    }
}
