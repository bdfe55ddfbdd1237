package io.orrery.node;

import io.orrery.linux.Child;
import io.orrery.linux.Watchdog;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/** The thread that starts processes, each under the watchdog's guard from its first instant. */
final class Spawner {
    private final Watchdog watchdog;
    private final ExecutorService thread = Workers.single("orrery-spawner");
    private final AtomicInteger queued = new AtomicInteger();
    private String mark = "";

    Spawner(Watchdog watchdog) {
        this.watchdog = watchdog;
    }

    /** Runs a task that may call {@link #start}. */
    void submit(Runnable task) {
        queued.incrementAndGet();
        thread.execute(() -> {
            try {
                task.run();
            } finally {
                if (queued.decrementAndGet() == 0) {
                    announce("");
                }
            }
        });
    }

    Child start(Executable program, Map<String, String> environment, List<Integer> descriptors) throws LaunchFailure {
        announce(RankEnvironment.JOB_NAME + "=" + environment.get(RankEnvironment.JOB_NAME));
        Child child = program.start(environment, descriptors);
        watchdog.guard(child.pid());
        return child;
    }

    private void announce(String next) {
        if (!next.equals(mark)) {
            mark = next;
            watchdog.starting(next);
        }
    }

    void close(Duration patience) {
        Workers.finish(thread, patience);
    }
}
