package io.orrery.itests.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.mca.Variable;
import io.orrery.support.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** What all parts of one simulated virtual machine share: the time, the dice, and a ledger of what is held. */
final class Reality {
    /** How long a stuck worker or an unkillable process lasts. Nothing that is told to end may wait for it. */
    static final Duration STUCK = Duration.ofHours(1);

    static final Variable<Boolean> FAULTY =
            Variable.flag("simulation_faulty", "Anything may happen to this job. The others behave, and must succeed");

    static final Variable<Boolean> MORTAL = Variable.flag(
            "simulation_mortal",
            "This job's ranks are killed at random. The others wait for its fences, and must succeed");

    private record Task(long due, long order, Runnable action) {}

    final Random dice;
    final Map<String, Integer> held = new TreeMap<>();

    /** By the name of a launch and a node, what tells the ranks of a mortal job there that they may finish. */
    private final Map<String, CompletableFuture<Void>> fenced = new HashMap<>();

    private final TreeSet<Task> tasks =
            new TreeSet<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::order));
    private long now;
    private long made;

    Reality(long seed) {
        dice = new Random(new SplittableRandom(seed).nextLong());
    }

    CompletableFuture<Void> fenced(String launch, int node) {
        return fenced.computeIfAbsent(launch + " " + node, first -> new CompletableFuture<>());
    }

    Duration now() {
        return Duration.ofMillis(now);
    }

    boolean oneIn(int times) {
        return dice.nextInt(times) == 0;
    }

    Duration upTo(int millis) {
        return Duration.ofMillis(dice.nextInt(millis + 1));
    }

    Scheduler.Timer after(Duration delay, Runnable action) {
        var task = new Task(now + 1000 * Math.min(delay.toSeconds(), 1L << 32) + delay.toMillisPart(), made++, action);
        tasks.add(task);
        return () -> tasks.remove(task);
    }

    /** An event loop. Whatever is thrown on it fails the test, since a job's guard should have caught it. */
    Scheduler loop() {
        return new Scheduler() {
            @Override
            public void execute(Runnable task) {
                Reality.this.after(Duration.ZERO, task);
            }

            @Override
            public Timer after(Duration delay, Runnable task) {
                return Reality.this.after(delay, task);
            }
        };
    }

    /** Workers that keep no order, and now and then get stuck. */
    Executor workers(int stuckOneIn) {
        return task -> after(stuckOneIn > 0 && oneIn(stuckOneIn) ? STUCK : upTo(5), task);
    }

    /** A connection, which delays what it carries and keeps its order. */
    Executor connection() {
        long[] last = {0};
        return task -> {
            last[0] = Math.max(last[0], now + dice.nextInt(4));
            after(Duration.ofMillis(last[0] - now), task);
        };
    }

    /** Notes that something is held, and returns what gives it back. */
    Runnable hold(String what) {
        held.merge(what, 1, Integer::sum);
        var given = new AtomicBoolean();
        return () -> {
            if (!given.getAndSet(true)) {
                held.merge(what, -1, (count, less) -> count == 1 ? null : count + less);
            }
        };
    }

    void runUntilQuiet() {
        for (int steps = 0; !tasks.isEmpty(); steps++) {
            assertThat(steps < 2_000_000).as("it comes to rest").isTrue();
            Task task = tasks.pollFirst();
            now = task.due();
            task.action().run();
        }
    }
}
