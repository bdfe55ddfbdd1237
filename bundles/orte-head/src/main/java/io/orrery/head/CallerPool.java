package io.orrery.head;

import io.orrery.linux.EventLoop;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs what calls the user's code: sinks, listeners and the stages of futures. Two threads serve any number of jobs.
 * When work waits because the user's code blocks them, more are added, so that one job cannot hold up another.
 */
final class CallerPool implements Executor {
    private static final int THREADS = 2;
    private static final Duration STALL = Duration.ofMillis(100);
    private static final long IDLE_SECONDS = 30;

    private final EventLoop loop;

    @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // It grows by its core size.
    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            THREADS,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> Workers.daemon("orrery-caller", task),
            (task, stopped) -> task.run());

    private final AtomicBoolean watching = new AtomicBoolean();

    CallerPool(EventLoop loop) {
        this.loop = loop;
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
        if (!watching.getAndSet(true)) {
            loop.execute(this::watch);
        }
    }

    private void watch() {
        Runnable first = pool.getQueue().peek();
        loop.after(STALL, () -> {
            boolean stalled =
                    first != null && first == pool.getQueue().peek() && pool.getActiveCount() >= pool.getCorePoolSize();
            pool.setCorePoolSize(
                    stalled
                            ? pool.getActiveCount() + THREADS
                            : Math.min(pool.getCorePoolSize(), pool.getActiveCount() + THREADS));
            watching.set(false);
            if (!pool.getQueue().isEmpty() && !watching.getAndSet(true)) {
                watch();
            }
        });
    }

    /** Lets the threads end when their work is done, without waiting for the user's code. */
    void close() {
        pool.setCorePoolSize(pool.getCorePoolSize() + pool.getQueue().size());
        pool.shutdown();
    }
}
