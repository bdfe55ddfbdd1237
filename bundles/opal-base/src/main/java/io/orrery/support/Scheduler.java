package io.orrery.support;

import java.time.Duration;
import java.util.concurrent.Executor;

/**
 * One thread's tasks and timers: a daemon's event loop, or a simulation's stand-in for it. {@link #execute} is safe from
 * any thread, and timers belong to the scheduler's own.
 */
public interface Scheduler extends Executor {
    /** A task that runs once, later. */
    interface Timer {
        void cancel();
    }

    /** Runs a task after a delay of any length. */
    Timer after(Duration delay, Runnable task);
}
