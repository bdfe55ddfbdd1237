package io.orrery.pmix.fault;

import io.orrery.base.ProblemException;
import io.orrery.mca.Lease;
import io.orrery.pmi.FaultPlan;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.pmix.Pmix;
import io.orrery.support.Workers;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Passes each call on as the plan says. A call that is dropped seems to succeed. */
record FaultConnection(Connection inside, FaultPlan plan, Lease<Pmix> lease, Consumer<String> warnings)
        implements Connection {
    /** Returns whether the operation goes on to the component inside. */
    private boolean passes(String operation) {
        int rank = identity().rank();
        FaultPlan.Action action = plan.next(rank, operation);
        if (action == FaultPlan.Action.FAIL) {
            throw new ProblemException(FaultPlan.failure(rank, operation));
        }
        if (action == FaultPlan.Action.DELAY) {
            Workers.awaitAll(List.of(new CompletableFuture<Void>()), plan.delay());
        }
        return action != FaultPlan.Action.DROP;
    }

    @Override
    public Identity identity() {
        return inside.identity();
    }

    @Override
    public Set<Connection.Ability> abilities() {
        return inside.abilities();
    }

    @Override
    public CompletableFuture<Void> fence(byte[] commit, BitSet ranks, boolean collect) {
        return passes("fence") ? inside.fence(commit, ranks, collect) : CompletableFuture.completedFuture(null);
    }

    @Override
    public List<byte[]> fetch(int rank, int first) {
        return passes("fetch") ? inside.fetch(rank, first) : List.of();
    }

    @Override
    public void publish(String service, String port) {
        if (passes("publish")) {
            inside.publish(service, port);
        }
    }

    @Override
    public Optional<String> lookup(String service) {
        return passes("lookup") ? inside.lookup(service) : Optional.empty();
    }

    @Override
    public void unpublish(String service) {
        if (passes("unpublish")) {
            inside.unpublish(service);
        }
    }

    @Override
    public void abort(int status, String message) {
        if (passes("abort")) {
            inside.abort(status, message);
        }
    }

    @Override
    public void close() {
        try (lease) {
            boolean closes = passes("close");
            plan.unfired(new int[] {identity().rank()}, lease.name()).ifPresent(warnings);
            if (closes) {
                inside.close();
            }
        }
    }
}
