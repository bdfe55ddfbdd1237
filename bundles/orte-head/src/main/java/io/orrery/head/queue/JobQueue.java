package io.orrery.head.queue;

import io.orrery.base.Problem;
import io.orrery.support.Problems;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;

/** Starts jobs in their order, each as soon as its slots are free. Confined to the event loop. */
public final class JobQueue {
    /** A job in the queue. Exactly one of its callbacks runs, unless it leaves first. Neither throws. */
    public interface Waiter {
        int id();

        Demand demand();

        void onGranted(Slots.Grant grant);

        void onRefused(Problem problem);
    }

    private final Slots slots;
    private final Executor loop;
    private final Set<Waiter> waiting = new LinkedHashSet<>();
    /** Nothing has been given back since the first job did not fit. */
    private boolean blocked;

    public JobQueue(Slots slots, Executor loop) {
        this.slots = slots;
        this.loop = loop;
    }

    public void add(Waiter job) {
        waiting.add(job);
        if (!blocked) {
            advance();
        }
    }

    public void remove(Waiter job) {
        if (waiting.remove(job)) {
            loop.execute(this::advance);
        }
    }

    /** Also call it when a node is lost, since a job may then never fit. */
    public void onSlotsFreed() {
        if (blocked) {
            loop.execute(this::advance);
        }
    }

    private void advance() {
        blocked = false;
        while (!waiting.isEmpty() && !blocked) {
            Waiter job = waiting.iterator().next();
            Optional<Slots.Grant> grant;
            try {
                grant = slots.tryTake(job.demand());
            } catch (Throwable thrown) {
                waiting.remove(job);
                job.onRefused(Problems.of(thrown));
                continue;
            }
            blocked = grant.isEmpty();
            if (grant.isPresent()) {
                waiting.remove(job);
                job.onGranted(grant.get());
            }
        }
    }

    /** Says why a job has not left the queue, if it is in it. */
    public Optional<String> explain(Waiter job) {
        if (!waiting.contains(job)) {
            return Optional.empty();
        }
        long ahead = waiting.stream().takeWhile(other -> other.id() != job.id()).count();
        int free = slots.nodes().stream()
                .mapToInt(node -> Math.max(0, node.slots() - node.usedSlots()))
                .sum();
        return Optional.of(
                ahead > 0
                        ? "it is queued behind " + ahead + (ahead == 1 ? " job" : " jobs") + ", of which job "
                                + waiting.iterator().next().id() + " is next"
                        : "it is first in the queue, and waits for "
                                + job.demand().describe() + " for "
                                + job.demand().size() + " ranks; free slots: " + free);
    }
}
