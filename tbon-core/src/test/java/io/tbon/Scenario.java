package io.tbon;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** One seed's story: a random tree starts, does a {@link Workload} while faults strike, settles, and ends. */
final class Scenario {
    private static final Duration LOST_AFTER = Duration.ofSeconds(2);
    private static final Duration START_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Random random;
    private final Simulation simulation;
    private final Workload workload;
    private final Faults faults;
    private final int processes;
    private final Trail trail;

    Scenario(long seed, Trail trail) {
        this.trail = trail;
        random = new Random(new SplittableRandom(seed).nextLong());
        int size = 2 + random.nextInt(seed % 50 == 0 ? 999 : 40);
        processes = random.nextBoolean() ? size : 1 + random.nextInt(size);
        Topology shape =
                switch (random.nextInt(4)) {
                    case 0 -> Topology.binomial(size);
                    case 1 -> TopologyTest.random(size, random);
                    default -> Topology.kary(size, size > 50 ? 2 + random.nextInt(15) : random.nextInt(5));
                };
        workload = new Workload(random, size, seed % 10 == 3);
        OverlayBuilder tree = Overlay.builder()
                .topology(shape)
                .processes(processes)
                .lostAfter(LOST_AFTER)
                .startTimeout(START_TIMEOUT)
                .logger(trail);
        simulation = Simulation.of(workload.install(tree), seed)
                .delay(Duration.ZERO, Duration.ofMillis(1 + random.nextInt(10)))
                .loss(random.nextDouble() / 5);
        simulation.cluster().network().bandwidth(10_000_000L << random.nextInt(8));
        trail.clock = simulation::nanoTime;
        new Bounds(simulation);
        faults = new Faults(simulation, random, trail, LOST_AFTER);
    }

    void run() {
        for (int left = processes > 1 && random.nextInt(4) == 0 ? 2 : 0; left > 0; left--) {
            simulation.schedule(millis(100), this::strike);
        }
        assertThat(simulation.runUntil(() -> root().ready().isDone(), PATIENCE))
                .as("the start ends")
                .isTrue();
        if (root().ready().isCompletedExceptionally()) {
            checkFailedStart();
            return;
        }
        workload.begin(simulation);
        for (int left = processes == 1 ? 0 : random.nextInt(5); left > 0; left--) {
            simulation.schedule(millis(Workload.SPAN_MS), this::strike);
        }
        // Longer than any fault lasts, and then until losses have been found, one below another.
        simulation.runUntil(workload::hasViolation, LOST_AFTER.multipliedBy(2).plusMillis(Workload.SPAN_MS));
        // The root may still act on a fault that has just ended, so a tree that looks settled by then is not yet.
        while (!workload.hasViolation()
                && (sinceLastFault() < LOST_AFTER.toNanos() / 2 || !isSettled())
                && sinceLastFault() < Quiet.WITHIN * LOST_AFTER.toNanos()) {
            simulation.runUntil(workload::hasViolation, Duration.ofMillis(500));
            if (sinceLastFault() > 0) {
                simulation.loss(0);
            }
        }
        simulation.loss(0).runUntil(workload::hasViolation, Duration.ofSeconds(1));
        workload.check(survivors());
        assertThat(isSettled())
                .as("every process agrees on who is lost, and those have stopped")
                .isTrue();
        for (int process = 0; process < processes; process++) {
            assertThat(!isLost(process) || faults.mayBeLost(process))
                    .as("healthy process %d is kept", process)
                    .isTrue();
        }
        Quiet.check(simulation, survivors(), LOST_AFTER);
        // A handler forgets an outcome whose release a loss swallowed only after this long.
        for (int waited = 0; waited < 20 && !Bounds.undrained(survivors()).isEmpty(); waited++) {
            simulation.runFor(LOST_AFTER.dividedBy(4));
        }
        assertThat(Bounds.undrained(survivors())).isEmpty();
        end();
    }

    /** A start may fail only for a fault that could lose a process, must name such a one, and leaves no process behind. */
    private void checkFailedStart() {
        StartException failure = (StartException)
                root().ready().handle((ready, thrown) -> thrown).join();
        assertThat(failure.brokers())
                .as(failure.getMessage())
                .isNotEmpty()
                .allMatch(broker -> faults.mayBeLost(root().placement().processOf(broker)));
        simulation.runFor(START_TIMEOUT.plus(LOST_AFTER.multipliedBy(4)));
        assertThat(simulation.overlays())
                .allMatch(
                        overlay -> faults.isKilled(overlay) || overlay.closed().isDone());
    }

    private void strike() {
        int victim = 1 + random.nextInt(Math.min(processes - 1, random.nextBoolean() ? 4 : processes));
        boolean brief = random.nextBoolean();
        Duration duration = brief ? millis(300) : LOST_AFTER.plus(millis(2000));
        int kind = random.nextInt(9);
        switch (kind) {
            case 0, 1 -> faults.kill(victim, kind == 0);
            case 2 -> faults.stall(victim, duration);
            case 3 -> faults.stall(0, millis(600));
            case 4 -> faults.partition(duration, victim, 1 + random.nextInt(processes - 1));
            case 5 -> faults.cutOneWay(victim, duration);
            default -> faults.spoilLink(victim, duration);
        }
    }

    private long sinceLastFault() {
        return simulation.nanoTime() - faults.lastEndNs();
    }

    /** A shutdown, perhaps with a death in it, or the root's death. Either way every process stops in time. */
    private void end() {
        List<Overlay> living = survivors();
        Duration allowed = LOST_AFTER.multipliedBy(2).plusSeconds(10);
        int ending = random.nextInt(4);
        if (ending == 0) {
            faults.kill(0, random.nextBoolean());
        } else {
            root().shutdown();
        }
        if (ending == 1 && processes > 1) {
            simulation.schedule(millis(20), () -> faults.kill(1 + random.nextInt(processes - 1), random.nextBoolean()));
        }
        simulation.runUntil(() -> root().closed().isDone(), ending == 0 ? Duration.ZERO : allowed);
        for (Overlay overlay : living) {
            simulation.runUntil(
                    () -> faults.isKilled(overlay) || overlay.closed().isDone(), allowed);
            if (ending > 1) {
                assertThat(overlay.closed())
                        .as("process %d ends cleanly", overlay.process())
                        .isCompleted();
            } else if (!faults.isKilled(overlay)) {
                assertThat(overlay.closed())
                        .as("process %d ends", overlay.process())
                        .isDone();
            }
        }
    }

    private boolean isSettled() {
        if (!workload.isFinished(this::isAlive) || !Quiet.isInShape(root(), faults)) {
            return false;
        }
        for (Overlay overlay : simulation.overlays()) {
            boolean stopped = faults.isKilled(overlay) || overlay.closed().isDone();
            boolean agrees =
                    overlay.membership().lost().equals(root().membership().lost());
            if (isLost(overlay.process()) ? !stopped : stopped || !agrees) {
                return false;
            }
        }
        return true;
    }

    private boolean isAlive(int broker) {
        return !faults.isKilled(simulation.broker(broker).overlay());
    }

    private List<Overlay> survivors() {
        List<Overlay> survivors = new ArrayList<>(simulation.overlays());
        survivors.removeIf(overlay -> isLost(overlay.process()));
        return survivors;
    }

    private boolean isLost(int process) {
        return root().membership()
                .lost()
                .contains(root().placement().brokers(process).first());
    }

    private Overlay root() {
        return simulation.overlays().get(0);
    }

    private Duration millis(int bound) {
        return Duration.ofNanos(random.nextLong(bound * 1_000_000L));
    }
}
