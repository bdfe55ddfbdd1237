package io.orrery.node.process;

import io.orrery.linux.process.ProcessGroups;
import io.orrery.support.Scheduler;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

/** Waits for the process groups of ranks that have exited to empty. Linux has no event for that, so this polls. */
public final class Leftovers {
    private static final Duration FIRST_LOOK = Duration.ofMillis(2);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(50);

    private final Scheduler loop;
    private final Executor worker;
    private final Map<Integer, Runnable> awaited = new HashMap<>();
    private Duration pause = FIRST_LOOK;
    private boolean polling;

    public Leftovers(Scheduler loop, Executor worker) {
        this.loop = loop;
        this.worker = worker;
    }

    /** Runs the task on the loop once nothing runs in the group. */
    void whenEmpty(int group, Runnable task) {
        awaited.put(group, task);
        pause = FIRST_LOOK;
        if (!polling) {
            polling = true;
            loop.after(pause, this::look);
        }
    }

    void forget(int group) {
        awaited.remove(group);
    }

    private void look() {
        Set<Integer> groups = Set.copyOf(awaited.keySet());
        worker.execute(() -> {
            Set<Integer> running = ProcessGroups.survey(groups).keySet();
            loop.execute(() -> onScanned(groups, running));
        });
    }

    private void onScanned(Set<Integer> groups, Set<Integer> running) {
        for (Integer group : groups) {
            Runnable task = running.contains(group) ? null : awaited.remove(group);
            if (task != null) {
                task.run();
            }
        }
        polling = !awaited.isEmpty();
        if (polling) {
            loop.after(pause, this::look);
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
        }
    }
}
