package io.tbon.pmi.internal.pmix;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.PayloadWriter;
import io.tbon.Request;
import io.tbon.codegen.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Collectives among any ranks of any jobs. Nobody knows their members beforehand, so they cannot use a group. Instead
 * each process with members sends one request to an agreed broker, which answers all when every member is counted.
 *
 * <p>A job that ends cancels its requests, and so calls off its meetings. One that has sent none may have ended long ago, or never
 * have existed, so a meeting that is kept waiting asks every process about it. The loop thread alone uses this class.
 */
final class Meetings {
    static final String TOPIC = PmixService.NAME + ".meet";

    /** Most meetings are over within this, and so never involve the whole tree. */
    private static final Duration WATCH_DELAY = Duration.ofMillis(200);

    /** A process brings {@code here} of the {@code members} that one job has in a meeting. */
    record Share(String job, int here, int members) {}

    /** The request of one process, which is answered with {@link Met}. The signature is what all who come to this meeting have in common. */
    @Message
    record Visit(Payload signature, List<String> jobs, List<Share> shares, Payload data) {}

    /** A number that no other meeting of the instance has, and the data of all. */
    @Message
    record Met(long number, Payload data) {}

    private static final class Meeting {
        final List<Request> requests = new ArrayList<>();
        final PayloadWriter data = Payload.writer();

        /** By job, how many members have not come. A job that has sent none has no count yet. */
        final Map<String, Integer> awaited = new HashMap<>();

        final List<CompletableFuture<?>> watches = new ArrayList<>();
        int completeJobs;

        boolean awaits(String job) {
            return awaited.getOrDefault(job, 1) > 0;
        }
    }

    private final Map<Payload, Meeting> meetings = new HashMap<>();
    private int held;

    void handle(Request request) {
        Visit visit = VisitCodec.decode(request.payload());
        Payload signature = visit.signature();
        Meeting meeting = meetings.computeIfAbsent(signature, first -> new Meeting());
        meeting.requests.add(request);
        for (Share share : visit.shares()) {
            int awaited = meeting.awaited.getOrDefault(share.job(), share.members()) - share.here();
            meeting.awaited.put(share.job(), awaited);
            meeting.completeJobs += awaited == 0 ? 1 : 0;
        }
        meeting.data.append(visit.data());
        if (meeting.completeJobs < visit.jobs().size()) {
            request.onCancel(() -> callOff(signature, meeting));
            if (meeting.requests.size() == 1 && visit.jobs().size() > 1) {
                Broker broker = request.broker();
                broker.schedule(WATCH_DELAY, () -> watch(broker, visit, meeting));
            }
            return;
        }
        end(signature, meeting);
        long number = (request.broker().id() + 1L) << Integer.SIZE | Integer.toUnsignedLong(held++);
        Payload answer = MetCodec.encode(new Met(number, meeting.data.build()));
        meeting.requests.forEach(each -> each.reply(answer));
    }

    /** Each process answers when it does not have the job, or no longer. */
    private void watch(Broker broker, Visit visit, Meeting meeting) {
        BrokerSet processes =
                broker.overlay().placement().leads(broker.overlay().membership().living());
        for (String job : visit.jobs()) {
            if (meeting.equals(meetings.get(visit.signature())) && meeting.awaits(job)) {
                CompletableFuture<?> ended =
                        broker.multicast(processes, PmixService.WATCH_TOPIC, Payload.of(job), Broker.NO_DEADLINE);
                meeting.watches.add(ended);
                ended.whenComplete((reached, failure) -> {
                    if (meeting.awaits(job)) {
                        callOff(visit.signature(), meeting);
                    }
                });
            }
        }
    }

    /** Gives false if it had ended already. */
    private boolean end(Payload signature, Meeting meeting) {
        boolean open = meetings.remove(signature, meeting);
        if (open) {
            meeting.watches.forEach(watch -> watch.cancel(false));
        }
        return open;
    }

    private void callOff(Payload signature, Meeting meeting) {
        if (end(signature, meeting)) {
            meeting.requests.forEach(each -> each.fail("a job with members of the collective has ended"));
        }
    }
}
