package io.tbon.pmi.internal.pmix;

import io.tbon.Payload;
import io.tbon.pmi.internal.libpmix.PmixCall;
import io.tbon.pmi.internal.libpmix.PmixInfo;
import io.tbon.pmi.internal.libpmix.PmixStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Serves libpmix's fences, connections and groups. libpmix calls once for each, when all the members of that server
 * have come. Unless they are one whole job, the servers then meet: at the first member's, or for several jobs at the
 * root, which is the one place that all of them know.
 */
final class CollectiveUpcalls {
    private static final String GROUP_DATA = "pmix.grp.endpt";
    private static final String GROUP_MEMBERS = "pmix.grp.mbrs";

    private static final String GROUP_CONTEXT = "pmix.grp.ctxid";

    private static final PmixCall SUCCESS = PmixCall.answer(PmixStatus.SUCCESS);

    private final Namespaces namespaces;

    CollectiveUpcalls(Namespaces namespaces) {
        this.namespaces = namespaces;
    }

    CompletableFuture<PmixCall> fence(PmixCall call) {
        Participants members = new Participants(call.procs());
        List<Hosting> here = hostedOf(members);
        CompletableFuture<Payload> all = members.areOneWholeJob() && !here.isEmpty()
                ? here.get(0).fence(call.data())
                : meet("fence", members, call.data()).thenApply(Meetings.Met::data);
        return all.thenApply(SUCCESS::withData);
    }

    /** The jobs tell each other where their ranks are, so that each can fetch the others' data. */
    CompletableFuture<PmixCall> connect(PmixCall call) {
        Participants members = new Participants(call.procs());
        List<Hosting> here = hostedOf(members);
        List<Guest.Introduction> introductions = new ArrayList<>();
        here.forEach(job -> job.introduce(members, introductions));
        return meet("connect", members, IntroductionCodec.encodeAll(introductions))
                .thenCompose(met -> welcome(met.data(), here));
    }

    CompletableFuture<PmixCall> disconnect(PmixCall call) {
        return meet("disconnect", new Participants(call.procs()), Payload.EMPTY).thenApply(met -> SUCCESS);
    }

    /** Constructs or destructs a group. The meeting's number serves as the context id that Open MPI asks for. */
    CompletableFuture<PmixCall> group(PmixCall call) {
        Participants members = new Participants(call.procs());
        if (!hostedOf(members).stream().allMatch(Hosting::canJoinGroups)) {
            return Upcalls.status(PmixStatus.NOT_SUPPORTED);
        }
        PmixInfo own = call.info(GROUP_DATA);
        String operation = "group " + call.number() + " " + call.text();
        return meet(operation, members, own == null ? Payload.EMPTY : own.bytes())
                .thenApply(met -> {
                    List<PmixInfo> results = new ArrayList<>();
                    if (call.number() == PmixCall.CONSTRUCT_GROUP) {
                        results.add(PmixInfo.size(GROUP_CONTEXT, met.number()));
                        results.add(PmixInfo.procs(GROUP_MEMBERS, members.procs()));
                        if (!met.data().isEmpty()) {
                            results.add(PmixInfo.blob(GROUP_DATA, met.data()));
                        }
                    }
                    return SUCCESS.withInfos(results);
                });
    }

    private CompletableFuture<Meetings.Met> meet(String operation, Participants members, Payload data) {
        List<Hosting> here = hostedOf(members);
        if (here.isEmpty() || !here.stream().allMatch(job -> job.has(members))) {
            return CompletableFuture.failedFuture(new IllegalArgumentException("a member is no rank of its job"));
        }
        List<Meetings.Share> shares =
                here.stream().map(job -> job.shareOf(members)).toList();
        Meetings.Visit visit =
                new Meetings.Visit(members.signature(operation), List.copyOf(members.jobs()), shares, data);
        return here.get(0).meet(members, visit).thenApply(MetCodec::decode);
    }

    private CompletableFuture<PmixCall> welcome(Payload introductions, List<Hosting> partners) {
        List<CompletableFuture<?>> registered = new ArrayList<>();
        for (Guest.Introduction job : IntroductionCodec.decodeAll(introductions)) {
            registered.add(namespaces.welcome(new Guest(partners.get(0).broker(), job), partners));
        }
        return CompletableFuture.allOf(registered.toArray(new CompletableFuture<?>[0]))
                .thenApply(all -> SUCCESS);
    }

    private List<Hosting> hostedOf(Participants members) {
        List<Hosting> here = new ArrayList<>();
        for (String namespace : members.jobs()) {
            Hosting job = namespaces.hosted(namespace);
            if (job != null && job.shareOf(members).here() > 0) {
                here.add(job);
            }
        }
        return here;
    }
}
