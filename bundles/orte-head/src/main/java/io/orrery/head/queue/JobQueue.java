package io.orrery.head.queue;

import io.orrery.base.ProblemException;
import io.orrery.head.dvm.JobRunner;
import io.orrery.support.Problems;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Starts jobs in their order, each as soon as its slots are free. Confined to the event loop. */
public final class JobQueue {
    private final Slots slots;
    private final CompletableFuture<Void> machineReady;
    private final Set<JobRunner> waiting = new LinkedHashSet<>();
    /** Nothing has been given back since the first job did not fit. */
    private boolean blocked;

    public JobQueue(Slots slots, CompletableFuture<Void> machineReady) {
        this.slots = slots;
        this.machineReady = machineReady;
    }

    public void add(JobRunner job) {
        waiting.add(job);
        if (!blocked) {
            advance();
        }
    }

    public void remove(JobRunner job) {
        waiting.remove(job);
    }

    public void advance() {
        blocked = false;
        while (!waiting.isEmpty() && machineReady.isDone() && !blocked) {
            JobRunner job = waiting.iterator().next();
            try {
                machineReady.join();
                Optional<Slots.Grant> grant = slots.tryTake(job.demand);
                blocked = grant.isEmpty();
                if (grant.isPresent()) {
                    waiting.remove(job);
                    job.launch(grant.get());
                }
            } catch (ProblemException | CompletionException e) {
                waiting.remove(job);
                job.refuse(Problems.of(e));
            }
        }
    }

    /** Says why a job has not left the queue. */
    public String explain(JobRunner job) {
        if (!machineReady.isDone()) {
            return "its daemons are still starting";
        }
        long ahead = waiting.stream().takeWhile(other -> other != job).count();
        int free = slots.nodes().stream()
                .mapToInt(node -> Math.max(0, node.slots() - node.usedSlots()))
                .sum();
        return ahead > 0
                ? "it is queued behind " + ahead + (ahead == 1 ? " job" : " jobs") + ", of which job "
                        + waiting.iterator().next().id() + " is next"
                : "it is first in the queue, and waits for slots and CPUs for " + job.demand.size()
                        + " ranks; free slots: " + free;
    }
}
