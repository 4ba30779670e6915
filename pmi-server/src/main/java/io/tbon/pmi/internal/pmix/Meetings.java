package io.tbon.pmi.internal.pmix;

import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.Request;
import io.tbon.codegen.Message;
import io.tbon.pmi.internal.exchange.PeerRequests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Collectives among any ranks of any jobs. Nobody knows their members beforehand, so they cannot use a group. Instead
 * each process with members sends one request to an agreed broker, which answers all when every member is counted.
 *
 * <p>The loop thread alone uses it. Both operations have one topic, which keeps a process's in order.
 */
final class Meetings {
    static final String TOPIC = PmixService.NAME + ".meet";

    /** A process brings {@code here} of the {@code members} that one job has in a meeting. */
    record Share(String job, int here, int members) {}

    /** The request of one process. */
    @Message
    sealed interface Visit {
        /** Is answered with {@link Met}. The signature is what all who come to this meeting have in common. */
        record Arrival(Payload signature, List<String> jobs, List<Share> shares, Payload data) implements Visit {}

        /** Fails the meetings that wait for a job that has ended. */
        record Absence(String job) implements Visit {}
    }

    /** A number that no other meeting of the instance has, and the data of all. */
    @Message
    record Met(long number, Payload data) {}

    private static final class Meeting {
        final List<Request> requests = new ArrayList<>();
        final PayloadWriter data = Payload.writer();

        /** By job, how many members have not come. A job that has sent none has no count yet. */
        final Map<String, Integer> awaited = new HashMap<>();

        final Set<String> jobs = new HashSet<>();
        int completeJobs;
    }

    private final Map<Payload, Meeting> meetings = new HashMap<>();
    private int held;

    void handle(Request request) {
        Visit visit = VisitCodec.decode(request.payload());
        if (visit instanceof Visit.Arrival arrival) {
            arrive(request, arrival);
            return;
        }
        String job = ((Visit.Absence) visit).job();
        Map.copyOf(meetings).forEach((signature, meeting) -> {
            if (meeting.jobs.contains(job) && meeting.awaited.getOrDefault(job, 1) > 0) {
                callOff(signature, meeting);
            }
        });
        request.reply(PeerRequests.DONE);
    }

    private void arrive(Request request, Visit.Arrival arrival) {
        Payload signature = arrival.signature();
        Meeting meeting = meetings.computeIfAbsent(signature, first -> new Meeting());
        meeting.requests.add(request);
        meeting.jobs.addAll(arrival.jobs());
        for (Share share : arrival.shares()) {
            int awaited = meeting.awaited.getOrDefault(share.job(), share.members()) - share.here();
            meeting.awaited.put(share.job(), awaited);
            meeting.completeJobs += awaited == 0 ? 1 : 0;
        }
        meeting.data.append(arrival.data());
        if (meeting.completeJobs < meeting.jobs.size()) {
            request.onCancel(() -> callOff(signature, meeting));
            return;
        }
        meetings.remove(signature);
        long number = (request.broker().id() + 1L) << Integer.SIZE | Integer.toUnsignedLong(held++);
        Payload answer = MetCodec.encode(new Met(number, meeting.data.build()));
        meeting.requests.forEach(each -> each.reply(answer));
    }

    private void callOff(Payload signature, Meeting meeting) {
        if (meetings.remove(signature, meeting)) {
            meeting.requests.forEach(each -> each.fail("a job with members of the collective has ended"));
        }
    }
}
