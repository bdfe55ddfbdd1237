package io.orrery.node.job;

import io.orrery.linux.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** The time that a job's ranks on one node get to save their state after a signal from Slurm. It does no I/O. */
final class Checkpoint {
    /** The copies of one signal arrive within this time, over their different routes. */
    static final Duration COPIES_WITHIN = Duration.ofSeconds(2);

    private final BiConsumer<Duration, Runnable> timers;

    /** For each signal that has just come, the routes by which it has. */
    private final Map<Integer, Set<SignalRoute>> recent = new HashMap<>();

    private final List<Runnable> postponed = new ArrayList<>();

    /** Each signal begins one, and they may overlap. */
    private int runningPeriods;

    private boolean ended;

    Checkpoint(BiConsumer<Duration, Runnable> timers) {
        this.timers = timers;
    }

    /**
     * Returns whether the signal is new, and no copy. One that comes by the same route again is new, but for SIGTERM,
     * which Slurm sends twice at the time limit.
     */
    boolean onSignal(int signal, SignalRoute route, Duration period) {
        Set<SignalRoute> known = recent.get(signal);
        if (known != null && (known.add(route) || signal == Signals.TERM)) {
            return false;
        }
        Set<SignalRoute> routes = EnumSet.of(route);
        recent.put(signal, routes);
        timers.accept(COPIES_WITHIN, () -> forget(signal, routes));
        runningPeriods++;
        timers.accept(period, () -> {
            runningPeriods--;
            resumeIfOver();
        });
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // A later signal's routes may be equal.
    private void forget(int signal, Set<SignalRoute> routes) {
        if (recent.get(signal) == routes) {
            recent.remove(signal);
        }
    }

    boolean isRunning() {
        return runningPeriods > 0 && !ended;
    }

    /** Runs a step towards the ranks' death: now, or when their time is up. */
    void afterwards(Runnable step) {
        postponed.add(step);
        resumeIfOver();
    }

    /** No later signal begins it again. */
    void end() {
        ended = true;
        resumeIfOver();
    }

    private void resumeIfOver() {
        while (!isRunning() && !postponed.isEmpty()) {
            postponed.remove(0).run();
        }
    }
}
