package io.tbon.job.internal.table;

import io.tbon.BrokerSet;
import io.tbon.BrokerState;
import io.tbon.Member;
import io.tbon.Membership;
import io.tbon.Payload;
import io.tbon.Placement;
import io.tbon.job.internal.layout.BrokerText;
import io.tbon.job.internal.layout.JobLayout;
import io.tbon.job.internal.store.StoredJob;
import io.tbon.job.internal.table.LeaderMessages.CensusAnswer;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;

/** Holds the table against what the processes say and against who is there, after a restart of the root or of a host. */
final class Recovery {
    /** How long a host that has not met this root yet keeps its jobs. One that is only cut off may come back with them. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final JobTable table;
    private final AtomicLong lastId;
    /** The stored jobs whose leaders have not been heard. */
    private final Set<Row> inDoubt = new LinkedHashSet<>();

    private final Set<Long> givenUp = new HashSet<>();

    Recovery(JobTable table, AtomicLong lastId) {
        this.table = table;
        this.lastId = lastId;
        for (Row row : table.rows()) {
            if (row.leader != StoredJob.NO_LEADER) {
                inDoubt.add(row);
            }
        }
    }

    /** Called when the instance runs. */
    void begin() {
        Membership members = table.root.overlay().membership();
        loseUnheard(leader -> members.lost().contains(leader));
        table.root.schedule(
                PATIENCE, () -> loseUnheard(leader -> !members.living().contains(leader)));
        table.census.begin();
        table.hostsChanged();
    }

    void changed(Member member) {
        Placement placement = table.root.overlay().placement();
        BrokerSet own = placement.brokers(placement.processOf(member.broker()));
        if (member.broker() != own.first()) {
            return;
        }
        if (JobLayout.isGone(member)) {
            table.census.gone(member.broker());
            table.drains.gone(member.broker());
            for (Row row : List.copyOf(table.rows())) {
                if (row.leader != StoredJob.NO_LEADER && own.contains(row.leader)) {
                    lose(row, BrokerText.describeLoss(table.root.overlay(), BrokerSet.of(member.broker())));
                }
            }
        } else if (member.state() == BrokerState.RUNNING) {
            table.census.joined(member.broker());
        }
        table.drains.hostsChanged();
    }

    void heard(int lead, CensusAnswer answer) {
        lastId.accumulateAndGet(answer.lastId(), Math::max);
        Set<Long> led = new HashSet<>();
        for (StoredJob job : answer.jobs()) {
            led.add(job.record().id());
            Row row = table.row(job.record().id());
            if (row == null) {
                adopt(job).thenRun(() -> {
                    if (table.row(job.record().id()) == null) {
                        table.root.request(
                                job.leader(),
                                LeaderMessages.CANCEL,
                                Payload.of(job.record().id()));
                    }
                });
            } else {
                if (row.isQueued()) { // The store is from a backup.
                    table.markStarted(row, job.holds().get(0), job.leader());
                }
                table.markLed(row);
            }
        }
        for (long token : answer.givenUp()) {
            givenUp.add(token);
            Row row = table.row(new StoredJob.Origin(lead, token, "", false).identity());
            if (row != null) {
                JobIntake.withdraw(table, row);
            }
        }
        Placement placement = table.root.overlay().placement();
        BrokerSet own = placement.brokers(placement.processOf(lead));
        for (Row row : List.copyOf(inDoubt)) {
            if (own.contains(row.leader) && inDoubt.remove(row) && !led.contains(row.id)) {
                resume(row, table.lifeOf(lead));
            }
        }
        table.reviewSoon();
    }

    /** Enters a job that a process leads, unless the history has it. */
    CompletableFuture<Void> adopt(StoredJob job) {
        long id = job.record().id();
        lastId.accumulateAndGet(id, Math::max);
        return table.writer.read(store -> store.find(id) != null).thenAccept(known -> {
            if (!known && table.row(id) == null) {
                Row row = new Row(job, null);
                row.sent = true;
                row.led = true;
                table.add(row);
            }
        });
    }

    /** A process keeps each job until a root has stored its end. So one that the same life has not got has never run. */
    private void resume(Row row, long life) {
        if (row.life != life || (row.spec == null && !row.hasEnded())) {
            lose(row, describeLoss(row) + ": its process has restarted");
        } else if (!row.isQueued()) {
            row.sent = false;
            table.census.whenComplete(() -> {
                if (givenUp.contains(row.origin.token())) {
                    JobIntake.withdraw(table, row);
                }
                table.send(row, "");
            });
        }
    }

    private void loseUnheard(IntPredicate isGone) {
        for (Row row : List.copyOf(inDoubt)) {
            if (isGone.test(row.leader)) {
                lose(row, describeLoss(row) + ", while the root was away");
            }
        }
    }

    private String describeLoss(Row row) {
        String host = BrokerText.hostOf(table.root.overlay(), row.leader);
        return "broker " + row.leader + (host.isEmpty() ? "" : " on " + host) + " was lost with ranks of the job";
    }

    private void lose(Row row, String why) {
        inDoubt.remove(row);
        if (!row.hasEnded()) {
            table.lose(row, why);
        }
    }
}
