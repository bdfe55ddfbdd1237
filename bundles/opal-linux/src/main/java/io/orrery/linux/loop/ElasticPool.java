package io.orrery.linux.loop;

import io.orrery.support.Workers;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs what may block for as long as a user likes: sinks, listeners, and reading files that they name. Two threads
 * serve
 * any number of jobs. When work waits because those are blocked, more are added, so that one job cannot hold up
 * another.
 */
public final class ElasticPool implements Executor {
    private static final int THREADS = 2;
    private static final Duration STALL = Duration.ofMillis(100);
    private static final long IDLE_SECONDS = 30;

    private final EventLoop loop;
    private final ThreadPoolExecutor pool;
    private final AtomicBoolean watching = new AtomicBoolean();

    @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // It grows by its core size.
    public ElasticPool(String name, EventLoop loop) {
        this.loop = loop;
        pool = new ThreadPoolExecutor(
                THREADS,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> Workers.daemon(name, task),
                (task, stopped) -> task.run());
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
                            ? 2 * Math.max(1, pool.getActiveCount())
                            : Math.min(pool.getCorePoolSize(), pool.getActiveCount() + THREADS));
            watching.set(false);
            if (!pool.getQueue().isEmpty() && !watching.getAndSet(true)) {
                watch();
            }
        });
    }

    /** Lets the threads end when their work is done, without waiting for the user's code. */
    public void close() {
        pool.setCorePoolSize(pool.getCorePoolSize() + pool.getQueue().size());
        pool.shutdown();
    }
}
