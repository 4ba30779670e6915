package io.tbon.internal.messaging;

import io.tbon.Service;
import io.tbon.internal.loop.Draining;
import io.tbon.internal.loop.Loop;
import io.tbon.internal.loop.Timers;
import io.tbon.internal.loop.UserCode;
import io.tbon.internal.membership.EpochListener;
import io.tbon.internal.membership.Members;
import io.tbon.internal.membership.NewEpoch;
import io.tbon.internal.wire.Frame;
import io.tbon.internal.wire.Kind;
import io.tbon.internal.wire.Outcome;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The answering side. It runs each call's handler once, however often losses make the caller send it. */
public final class Handlers implements EpochListener, Draining {
    /** How long a caller has to ask again in a new epoch, in units of the time until a silent process is lost. */
    private static final int PATIENCE = 4;

    final UserCode userCode;
    final Members members;
    final Loop loop;

    private final Timers timers;
    private final Router router;
    private final Endpoints endpoints;
    private final Publisher publisher;
    private final long lostAfterNs;
    private final Map<Key, Invocation> invocations = new LinkedHashMap<>();
    private int forgottenBeforeEpoch;

    public Handlers(
            Members members,
            Loop loop,
            Timers timers,
            Router router,
            Endpoints endpoints,
            Publisher publisher,
            UserCode userCode,
            long lostAfterNs) {
        this.userCode = userCode;
        this.members = members;
        this.loop = loop;
        this.timers = timers;
        this.router = router;
        this.endpoints = endpoints;
        this.publisher = publisher;
        this.lostAfterNs = lostAfterNs;
    }

    public void onRequest(Frame request) {
        Frame reply = Frame.of(Kind.REPLY, request.id()).between(request.to(), request.origin());
        serve(request, outcome -> router.route(reply.with(outcome)));
    }

    public void serve(Frame asked, Consumer<Outcome> answerTo) {
        Key key = new Key(asked.to(), asked.id());
        Invocation known = invocations.get(key);
        Service service = serviceFor(asked);
        if (known != null) {
            known.askedAgain(answerTo);
        } else if (asked.status() != 0) {
            answerTo.accept(asked.outcome()); // Its body did not fit here.
        } else if (asked.number() < forgottenBeforeEpoch) {
            answerTo.accept(Outcome.Failure.BROKER_LOST.because(
                    "'" + asked.name() + "' was held up for too long while the tree healed, and may have run"));
        } else if (service == null) {
            String who = asked.target() == Frame.ANY
                    ? "no ancestor of broker " + asked.origin() + " has a"
                    : "broker " + asked.to() + " has no";
            answerTo.accept(Outcome.Failure.UNKNOWN_SERVICE.because(who + " service for '" + asked.name() + "'"));
        } else {
            Invocation invocation = new Invocation(
                    this,
                    endpoints.broker(asked.to()),
                    asked,
                    answerTo,
                    asked.kind() == Kind.STREAM ? new ReplyWriter(router, asked) : null);
            invocations.put(key, invocation);
            try {
                service.handle(new IncomingRequest(invocation, asked.name(), asked.body()));
            } catch (Throwable thrown) {
                invocation.finishSoon(Outcome.thrown(thrown));
                userCode.handlerThrew(asked.to(), asked.name(), thrown);
            }
        }
    }

    public void onTaken(Frame credit) {
        Invocation invocation = invocations.get(new Key(credit.to(), credit.id()));
        if (invocation != null) {
            invocation.onTaken(credit.number());
        }
    }

    public void release(int broker, long id) {
        Invocation invocation = invocations.remove(new Key(broker, id));
        if (invocation != null) {
            invocation.release();
        }
    }

    /**
     * A loss may have swallowed a release, so what is not asked for again in good time is dropped. Should a repeat come
     * later still, it fails rather than run twice.
     */
    @Override
    public void onEpoch(NewEpoch epoch) {
        cancelIf(invocation -> epoch.gone().contains(invocation.sender));
        forgetAfter(PATIENCE, members.epoch());
    }

    @Override
    public int unfinished() {
        return invocations.size();
    }

    public void cancelAll() {
        if (!invocations.isEmpty()) {
            cancelIf(invocation -> true);
        }
    }

    /** The wait begins again while the root is away or a process is slow, since a repeat may then be held up for any time. */
    private void forgetAfter(int waits, int epoch) {
        timers.after(lostAfterNs, () -> {
            if (members.epoch() != epoch) {
                return;
            }
            if (members.isRootAway() || !members.view().slow().isEmpty()) {
                forgetAfter(PATIENCE, epoch);
            } else if (waits > 1) {
                forgetAfter(waits - 1, epoch);
            } else {
                forgottenBeforeEpoch = epoch;
                cancelIf(invocation -> !invocation.isCurrent());
            }
        });
    }

    private @Nullable Service serviceFor(Frame asked) {
        if (asked.kind() == Kind.PUBLISH || asked.kind() == Kind.RETAIN) {
            return request -> publisher.publish(request, asked.kind() == Kind.RETAIN);
        }
        boolean rootAsksUpstream = asked.target() == Frame.ANY && asked.origin() == asked.to();
        return rootAsksUpstream ? null : endpoints.serviceFor(asked.to(), asked.name());
    }

    private void cancelIf(Predicate<Invocation> condition) {
        for (Iterator<Invocation> all = invocations.values().iterator(); all.hasNext(); ) {
            Invocation invocation = all.next();
            if (condition.test(invocation)) {
                all.remove();
                invocation.cancel();
            }
        }
    }
}
