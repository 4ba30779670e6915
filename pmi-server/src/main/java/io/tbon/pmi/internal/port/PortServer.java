package io.tbon.pmi.internal.port;

import io.tbon.pmi.internal.protocol.Greeting;
import io.tbon.pmi.internal.protocol.Greeting.Ticket;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Serves {@code PMI_PORT}. The protocol has no authentication, so each {@code PMI_ID} is random and good once. */
public final class PortServer implements SocketLoop.Owner {
    /** Connections that have shown no id, beyond one for each rank that is still expected. */
    private static final int MAX_STRANGERS = 64;

    private final SecureRandom random = new SecureRandom();
    private final Map<Integer, Ticket> tickets = new ConcurrentHashMap<>();
    private final Set<Link> unknown = new LinkedHashSet<>();

    /** Gives the id that admits the rank. Clients read it into a C int. */
    public int issue(Ticket ticket) {
        int id;
        do {
            id = random.nextInt(Integer.MAX_VALUE);
        } while (tickets.putIfAbsent(id, ticket) != null);
        return id;
    }

    public void revoke(int id, Ticket ticket) {
        tickets.remove(id, ticket);
    }

    @Override
    public void accepted(Link link) {
        Greeting greeting = new Greeting(tickets::remove, link::send);
        link.handleWith(new Link.Handler() {
            @Override
            public void receive(byte[] bytes, int lengthBytes) {
                if (!greeting.receive(bytes, 0, lengthBytes)) {
                    link.close();
                } else if (!unknown.isEmpty() && greeting.isAdmitted()) {
                    unknown.remove(link);
                }
            }

            @Override
            public void closed() {
                unknown.remove(link);
                greeting.close();
            }
        });
        unknown.add(link);
        if (unknown.size() > tickets.size() + MAX_STRANGERS) {
            unknown.iterator().next().close();
        }
    }

    @Override
    public void broke(IOException cause) {
        tickets.values()
                .forEach(ticket -> ticket.listener().failed(ticket.rank().rank(), cause));
    }
}
