package io.tbon.job.internal.table;

import io.tbon.Broker;
import io.tbon.BrokerSet;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.Request;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.shared.OneLine;
import io.tbon.job.internal.store.Drain;
import io.tbon.job.internal.table.TableMessages.DrainOrder;
import io.tbon.job.internal.table.TableMessages.DrainStep;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The processes that get no new job, and the requests that wait for them to finish or leave. */
final class Drains {
    private record Waiter(Request request, DrainStep step, Set<Integer> leads) {}

    private final Broker root;
    private final Ledger ledger;
    private final TableWriter writer;

    private final Runnable onChange;
    /** By their first brokers. */
    private final Map<Integer, Drain> drains = new TreeMap<>();

    /** Those that this root has told to leave, or is about to. */
    private final Set<Integer> told = new HashSet<>();

    private final List<Waiter> waiters = new ArrayList<>();

    Drains(Broker root, List<Drain> stored, Ledger ledger, TableWriter writer, Runnable onChange) {
        this.root = root;
        this.ledger = ledger;
        this.writer = writer;
        this.onChange = onChange;
        for (Drain drain : stored) {
            drains.put(drain.lead(), drain);
        }
        ledger.setDrains(drains);
    }

    Collection<Drain> all() {
        return drains.values();
    }

    boolean isLeaving(int broker) {
        Drain drain = drains.isEmpty() ? null : drains.get(leadOf(broker));
        return drain != null && drain.leaving();
    }

    boolean anyDismissed(BrokerSet brokers) {
        return !drains.isEmpty() && IntStream.of(brokers.toArray()).anyMatch(broker -> isDismissed(leadOf(broker)));
    }

    void obey(Request request, DrainOrder order) {
        BrokerSet unknown = order.brokers().minus(root.overlay().membership().all());
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException("there is no broker " + unknown);
        }
        Set<Integer> leads = new TreeSet<>();
        order.brokers().forEach(broker -> leads.add(leadOf(broker)));
        if (order.step() == DrainStep.SHRINK && leads.contains(0)) {
            throw new IllegalArgumentException(
                    root.overlay().membership().member(0).host() + " has the root, which the instance needs");
        }
        String reason = OneLine.of(order.reason());
        for (int lead : leads) {
            apply(order.step(), lead, reason);
        }
        changed();
        if (order.step() == DrainStep.DRAIN || order.step() == DrainStep.UNDRAIN) {
            writer.afterAttempt(failure -> {
                if (failure == null) {
                    request.reply();
                } else {
                    request.fail("that holds now, but would not after a restart of the root: " + failure);
                }
            });
            return;
        }
        if (order.step() == DrainStep.SHRINK) {
            leads.remove(leadOf(request.sender()));
        }
        Waiter waiter = new Waiter(request, order.step(), leads);
        waiters.add(waiter);
        request.onCancel(() -> waiters.remove(waiter));
        review();
    }

    /** The process has ended, and with it a drain that does not last. */
    void gone(int lead) {
        Drain drain = drains.remove(lead);
        told.remove(lead);
        waiters.forEach(waiter -> waiter.leads().remove(lead));
        if (drain != null) {
            if (drain.lasting()) {
                drains.put(lead, new Drain(lead, drain.reason(), true, false, 0, false));
            }
            changed();
        }
    }

    /** A drain may be for a broker that the tree has only now grown to. */
    void hostsChanged() {
        ledger.setDrains(drains);
        onChange.run();
    }

    /** Lets the idle ones leave, and answers those who waited for that. */
    void review() {
        if (drains.isEmpty() && waiters.isEmpty()) {
            return;
        }
        BrokerSet living = root.overlay().membership().living();
        for (Drain drain : List.copyOf(drains.values())) {
            int lead = drain.lead();
            if (living.contains(lead) && drain.life() != 0 && drain.life() != lifeOf(lead)) {
                gone(lead); // While no root watched.
                continue;
            }
            if (drain.leaving() && living.contains(lead) && ledger.isIdle(lead) && told.add(lead)) {
                dismiss(drain);
            }
        }
        for (Waiter waiter : List.copyOf(waiters)) {
            // A process stays for the answer to its own shrink, so two that shrink each other must not wait for more
            // than the order.
            boolean leavesToo = isDismissed(leadOf(waiter.request().sender()));
            waiter.leads()
                    .removeIf(lead -> !living.contains(lead)
                            || (waiter.step() == DrainStep.FINISH
                                    ? ledger.isIdle(lead)
                                    : leavesToo && isDismissed(lead)));
            if (waiter.leads().isEmpty()) {
                waiters.remove(waiter);
                waiter.request().reply();
            }
        }
    }

    /** The order is stored first, or a new root could give a job to a process that is about to obey it. */
    private void dismiss(Drain drain) {
        int lead = drain.lead();
        long life = lifeOf(lead);
        drains.put(lead, new Drain(lead, drain.reason(), drain.lasting(), true, life, true));
        writer.note(List.copyOf(drains.values()));
        writer.afterSuccess(() -> {
            if (lifeOf(lead) == life) {
                root.request(lead, LeaderMessages.DEPART, Payload.EMPTY, Broker.NO_DEADLINE);
            }
        });
    }

    private boolean isDismissed(int lead) {
        Drain drain = drains.get(lead);
        return drain != null && drain.dismissed();
    }

    private void apply(DrainStep step, int lead, String given) {
        Drain before = drains.getOrDefault(lead, new Drain(lead, "", false, false, 0, false));
        String name = BrokerText.describe(root.overlay(), lead);
        if (step == DrainStep.UNDRAIN) {
            if (!isDismissed(lead) && drains.remove(lead) != null) {
                log(name + " takes jobs again");
                callOff(lead, name + " was undrained");
            }
        } else if (step == DrainStep.DRAIN
                || root.overlay().membership().living().contains(lead)) {
            boolean leaving = before.leaving() || step == DrainStep.SHRINK;
            String reason =
                    !given.isEmpty() ? given : before.reason().isEmpty() && leaving ? "it is leaving" : before.reason();
            drains.put(
                    lead,
                    new Drain(
                            lead,
                            reason,
                            before.lasting() || step == DrainStep.DRAIN,
                            leaving,
                            lifeOf(lead),
                            before.dismissed()));
            log(name + " is draining" + (reason.isEmpty() ? "" : ": " + reason));
        }
    }

    private void callOff(int lead, String why) {
        for (Waiter waiter : List.copyOf(waiters)) {
            if (waiter.leads().contains(lead)) {
                waiters.remove(waiter);
                waiter.request().fail(why);
            }
        }
    }

    private void changed() {
        writer.note(List.copyOf(drains.values()));
        hostsChanged();
    }

    private long lifeOf(int broker) {
        return root.overlay().membership().member(broker).life();
    }

    private void log(String line) {
        root.logger().log(System.Logger.Level.INFO, line);
    }

    private int leadOf(int broker) {
        Placement placement = root.overlay().placement();
        return placement.brokers(placement.processOf(broker)).first();
    }
}
