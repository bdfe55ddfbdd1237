package io.orrery.node.wireup;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.linux.socket.PortLock;
import io.orrery.node.job.NodeServices;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One job's TCP ports on this node. The head searches for them when any node asks, and every node takes part, so they
 * are the same everywhere. Each purpose has ports of its own. They stay locked against other launchers until the job
 * ends. Confined to the event loop, but for {@link #await} and {@link #agreed}.
 */
public final class JobPorts {
    private final int job;
    private final NodeServices node;
    private final JobGuard guard;
    private final Map<String, CompletableFuture<List<Integer>>> outcomes = new ConcurrentHashMap<>();
    private final Map<String, Map<Integer, PortLock>> locks = new HashMap<>();
    private volatile boolean calledOff;

    public JobPorts(int job, NodeServices node, JobGuard guard) {
        this.job = job;
        this.node = node;
        this.guard = guard;
    }

    /**
     * Returns ports that are free on all of the job's nodes. It blocks, so call it from the worker that checks the job.
     *
     * @param purpose a noun for messages. All calls with the same one get the same ports.
     * @throws ProblemException if there are too few, or the job ends first
     */
    public List<Integer> await(String purpose, int count) {
        CompletableFuture<List<Integer>> outcome = outcomeOf(purpose);
        if (calledOff) {
            endWait(outcome);
        } else if (!outcome.isDone()) {
            guard.execute(() -> node.head().accept(new Report.PortsWanted(job, purpose, count)));
        }
        return join(outcome);
    }

    /** As {@link #await} if a search has ended, without starting one. */
    Optional<List<Integer>> agreed(String purpose) {
        return Optional.ofNullable(outcomes.get(purpose))
                .filter(CompletableFuture::isDone)
                .map(JobPorts::join);
    }

    private CompletableFuture<List<Integer>> outcomeOf(String purpose) {
        return outcomes.computeIfAbsent(purpose, first -> new CompletableFuture<>());
    }

    private static List<Integer> join(CompletableFuture<List<Integer>> outcome) {
        try {
            return outcome.join();
        } catch (CompletionException e) {
            throw new ProblemException(Problems.of(e));
        }
    }

    public void onClaim(Order.ClaimPorts order) {
        Map<Integer, PortLock> held = keepOnly(order.purpose(), order.ports());
        var refused = new ArrayList<Integer>();
        for (int port : order.ports()) {
            if (!held.containsKey(port)) {
                lock(port).ifPresentOrElse(lock -> held.put(port, lock), () -> refused.add(port));
            }
        }
        node.head().accept(new Report.PortsClaimed(job, order.purpose(), refused));
    }

    private Optional<PortLock> lock(int port) {
        try {
            return PortLock.tryTake(port);
        } catch (SystemError e) {
            throw new ProblemException("cannot test port " + port + " on " + node.host(), Reasons.of(e), e.remedy());
        }
    }

    public void onUse(Order.UsePorts order) {
        keepOnly(order.purpose(), order.ports());
        if (order.failure().isPresent()) {
            outcomeOf(order.purpose())
                    .completeExceptionally(new ProblemException(order.failure().get()));
        } else {
            outcomeOf(order.purpose()).complete(List.copyOf(order.ports()));
        }
    }

    private Map<Integer, PortLock> keepOnly(String purpose, List<Integer> ports) {
        Map<Integer, PortLock> held = locks.computeIfAbsent(purpose, first -> new HashMap<>());
        for (int port : List.copyOf(held.keySet())) {
            if (!ports.contains(port)) {
                requireNonNull(held.remove(port)).close();
            }
        }
        return held;
    }

    /** The job is ending, so another node may never answer. */
    public void callOff() {
        calledOff = true;
        for (CompletableFuture<List<Integer>> outcome : outcomes.values()) {
            endWait(outcome);
        }
    }

    private static void endWait(CompletableFuture<List<Integer>> outcome) {
        outcome.completeExceptionally(
                new ProblemException("the job ended before its nodes had agreed on ports", "", ""));
    }

    public void close() {
        callOff();
        for (String purpose : locks.keySet()) {
            keepOnly(purpose, List.of());
        }
    }
}
