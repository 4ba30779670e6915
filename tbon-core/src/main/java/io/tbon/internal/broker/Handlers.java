package io.tbon.internal.broker;

import io.tbon.Service;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The answering side. It runs each call's handler once, however often losses make the caller send it. */
final class Handlers {
    private final Node node;
    private final Map<Key, Invocation> invocations = new LinkedHashMap<>();
    private int forgottenBeforeEpoch;

    Handlers(Node node) {
        this.node = node;
    }

    /** In a tree of one process nothing is ever sent again, so an outcome need not wait for a release. */
    boolean keepsOutcomes() {
        return node.settings.placement().processes() > 1;
    }

    void onRequest(Frame request) {
        Frame reply = Frame.of(Kind.REPLY, request.id()).between(request.to(), request.origin());
        serve(request, outcome -> node.router.route(reply.with(outcome)));
    }

    void serve(Frame asked, Consumer<Outcome> answerTo) {
        Key key = new Key(asked.to(), asked.id());
        Invocation known = invocations.get(key);
        Service service = serviceFor(asked);
        if (known != null) {
            known.askedAgain(answerTo);
        } else if (asked.number() < forgottenBeforeEpoch) {
            answerTo.accept(node.members.loss(node.members.lost()));
        } else if (service == null) {
            String who = asked.target() == Frame.ANY
                    ? "no ancestor of broker " + asked.origin() + " has a"
                    : "broker " + asked.to() + " has no";
            answerTo.accept(Outcome.Failure.UNKNOWN_SERVICE.because(who + " service for '" + asked.name() + "'"));
        } else {
            Invocation invocation = new Invocation(node, asked, answerTo);
            invocations.put(key, invocation);
            try {
                service.handle(invocation);
            } catch (Throwable thrown) {
                invocation.finishSoon(Outcome.thrown(thrown));
            }
        }
    }

    void onCredit(Frame credit) {
        Invocation invocation = invocations.get(new Key(credit.to(), credit.id()));
        if (invocation != null) {
            invocation.onCredit(credit.number());
        }
    }

    void release(int broker, long id) {
        Invocation invocation = invocations.remove(new Key(broker, id));
        if (invocation != null) {
            invocation.release();
        }
    }

    /**
     * A loss may have swallowed a release, so what is not asked for again in good time is dropped. Should a repeat come
     * later still, it fails rather than run twice.
     */
    void onLoss() {
        cancelIf(invocation -> node.members.lost().contains(invocation.sender()));
        int epoch = node.members.epoch();
        node.timers.after(4 * node.settings.lostAfterNs(), () -> {
            if (node.members.epoch() == epoch) {
                forgottenBeforeEpoch = epoch;
                cancelIf(invocation -> !invocation.isCurrent());
            }
        });
    }

    void cancelAll() {
        if (!invocations.isEmpty()) {
            cancelIf(invocation -> true);
        }
    }

    private @Nullable Service serviceFor(Frame asked) {
        if (asked.kind() == Kind.PUBLISH) {
            return node.journal::publish;
        }
        boolean rootAsksUpstream = asked.target() == Frame.ANY && asked.origin() == asked.to();
        return rootAsksUpstream ? null : node.broker(asked.to()).services.forTopic(asked.name());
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
