package io.orrery.linux.loop;

import io.orrery.support.Workers;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Interrupts an event thread that has waited for seconds inside one task. Orrery's own code never waits there, so it is a
 * component that breaks its contract, and that would otherwise stop every job of the node.
 */
public final class StallBreaker implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final int PERIODS_BEFORE_INTERRUPT = 3;

    private final EventLoop loop;
    private final Thread thread = Workers.daemon("orrery-stall-breaker", this::watch);

    public StallBreaker(EventLoop loop) {
        this.loop = loop;
        thread.start();
    }

    private void watch() {
        long suspect = EventLoop.NOT_WAITING;
        int periods = 0;
        while (!thread.isInterrupted()) {
            LockSupport.parkNanos(PERIOD.toNanos());
            long task = loop.waitingTask();
            periods = task == suspect ? periods + 1 : 1;
            suspect = task;
            if (task != EventLoop.NOT_WAITING && periods >= PERIODS_BEFORE_INTERRUPT) {
                loop.interrupt();
                periods = 0;
            }
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
