package io.orrery.support;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs everything that a daemon does on behalf of one job. Whatever that throws goes to the job's own handler, and so
 * never reaches the event loop or another job. Confined to the loop, but for {@link #execute} and {@link #offload}.
 */
public final class JobGuard implements Scheduler {
    private final Scheduler loop;
    private final Consumer<Throwable> onFailure;
    private final Queue<Runnable> deferred = new ArrayDeque<>();
    private final Set<Timer> timers = new HashSet<>();
    private int depth;
    private volatile boolean closed;

    /** @param onFailure fails the job, on the loop */
    public JobGuard(Scheduler loop, Consumer<Throwable> onFailure) {
        this.loop = loop;
        this.onFailure = onFailure;
    }

    /** Runs a task now, and returns whether it got through without throwing. */
    public boolean run(Runnable task) {
        depth++;
        try {
            boolean passed = attempt(task);
            while (depth == 1 && !deferred.isEmpty()) {
                attempt(deferred.remove());
            }
            return passed;
        } finally {
            depth--;
        }
    }

    private boolean attempt(Runnable task) {
        try {
            task.run();
            return true;
        } catch (Throwable thrown) {
            onFailure.accept(thrown);
            return false;
        }
    }

    /**
     * Runs a task as soon as the current one is through. A state machine's effects go this way, so that none calls back
     * into a transition, and one that throws does not lose the others.
     */
    public void defer(Runnable task) {
        if (depth == 0) {
            run(task);
        } else {
            deferred.add(task);
        }
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(() -> {
            if (!closed) {
                run(task);
            }
        });
    }

    @Override
    public Timer after(Duration delay, Runnable task) {
        var timer = new GuardedTimer(task);
        if (!closed) {
            timer.onLoop = loop.after(delay, timer);
            timers.add(timer);
        }
        return timer;
    }

    /** Does work that may block on a worker. The second task follows on the loop, also if the work has failed the job. */
    public void offload(Executor worker, Runnable work, Runnable then) {
        worker.execute(() -> {
            try {
                work.run();
            } catch (Throwable thrown) {
                execute(() -> onFailure.accept(thrown));
            }
            execute(then);
        });
    }

    /** Cancels the job's timers, and drops the tasks that have not run. */
    public void close() {
        closed = true;
        for (Timer timer : List.copyOf(timers)) {
            timer.cancel();
        }
    }

    private final class GuardedTimer implements Timer, Runnable {
        private final Runnable task;
        private @Nullable Timer onLoop;

        GuardedTimer(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            timers.remove(this);
            JobGuard.this.run(task);
        }

        @Override
        public void cancel() {
            if (timers.remove(this) && onLoop != null) {
                onLoop.cancel();
            }
        }
    }
}
