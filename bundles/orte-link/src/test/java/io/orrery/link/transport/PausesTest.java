package io.orrery.link.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.support.Scheduler;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PausesTest implements Scheduler {
    private record Due(long millis, Runnable task) {}

    private final Queue<Due> timers = new PriorityQueue<>(Comparator.comparingLong(Due::millis));
    private long now;
    private final Pauses pauses = new Pauses(this, Duration.ofSeconds(30), () -> now);

    @Override
    public void execute(Runnable task) {
        after(Duration.ZERO, task);
    }

    @Override
    public Scheduler.Timer after(Duration delay, Runnable task) {
        var due = new Due(now + delay.toMillis(), task);
        timers.add(due);
        return () -> timers.remove(due);
    }

    private void runFor(int seconds) {
        long end = now + 1000L * seconds;
        while (timers.element().millis() <= end) {
            now = Math.max(now, timers.element().millis());
            timers.remove().task().run();
        }
        now = end;
    }

    @Test
    void aDeadlinePassesOnTimeWithoutAPause() {
        var passed = new AtomicInteger();
        pauses.deadline(Duration.ofSeconds(60), passed::incrementAndGet);
        runFor(60);
        assertThat(passed).hasValue(1);
        assertThat(pauses.recent()).isEmpty();
    }

    @Test
    void aPauseRestartsDeadlinesAndIsRememberedForAWhile() {
        var passed = new AtomicInteger();
        pauses.deadline(Duration.ofSeconds(60), passed::incrementAndGet);
        runFor(15);
        now += 100_000;
        runFor(59);
        assertThat(passed).hasValue(0);
        assertThat(pauses.recent()).contains(Duration.ofSeconds(100));
        runFor(60);
        assertThat(passed).hasValue(1);
        assertThat(pauses.recent()).isEmpty();
    }
}
