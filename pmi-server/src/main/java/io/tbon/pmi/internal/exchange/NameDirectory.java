package io.tbon.pmi.internal.exchange;

import io.tbon.Membership;
import io.tbon.Payload;
import io.tbon.PayloadReader;
import java.util.HashMap;
import java.util.Map;

/**
 * The names that jobs have published for the whole instance. It lives on the root, whose loss ends the instance anyway.
 * All operations have one topic, which keeps a broker's in order.
 */
final class NameDirectory {
    static final String TOPIC = ExchangeService.NAME + ".name";
    static final int PUBLISH = 0;
    static final int UNPUBLISH = 1;
    static final int LOOK_UP = 2;
    static final int FORGET = 3;

    static final int MAX_NAMES_PER_JOB = 4096;
    private static final int MAX_NAMES = 16_384;

    private record Published(String job, int broker, String port) {}

    private final Map<String, Published> names = new HashMap<>();
    private final Map<String, Integer> countOfJob = new HashMap<>();
    private final Membership membership;
    private int lostBrokers;

    NameDirectory(Membership membership) {
        this.membership = membership;
    }

    /** Takes the operation, job, name and port, and answers whether it was done and with a port. */
    Payload handle(int broker, Payload request) {
        dropNamesOfLostBrokers();
        PayloadReader in = request.reader();
        int operation = in.getInt();
        String job = in.getString();
        String name = in.getString();
        Published known = names.get(name);
        boolean done =
                switch (operation) {
                    case PUBLISH -> known == null && add(name, new Published(job, broker, in.getString()));
                    case UNPUBLISH -> known != null && known.job().equals(job) && uncount(names.remove(name));
                    case LOOK_UP -> known != null;
                    case FORGET ->
                        names.values()
                                .removeIf(each ->
                                        each.broker() == broker && each.job().equals(job) && uncount(each));
                    default -> throw new IllegalArgumentException("no operation on names has the number " + operation);
                };
        return Payload.writer()
                .putBoolean(done)
                .putString(known == null ? "" : known.port())
                .build();
    }

    private boolean add(String name, Published published) {
        if (names.size() >= MAX_NAMES || countOfJob.getOrDefault(published.job(), 0) >= MAX_NAMES_PER_JOB) {
            return false;
        }
        names.put(name, published);
        countOfJob.merge(published.job(), 1, Integer::sum);
        return true;
    }

    private boolean uncount(Published removed) {
        countOfJob.computeIfPresent(removed.job(), (job, count) -> count == 1 ? null : count - 1);
        return true;
    }

    /** A lost broker cannot say that its job has ended. */
    private void dropNamesOfLostBrokers() {
        if (membership.lost().size() > lostBrokers) {
            lostBrokers = membership.lost().size();
            names.values().removeIf(each -> membership.lost().contains(each.broker()) && uncount(each));
        }
    }
}
