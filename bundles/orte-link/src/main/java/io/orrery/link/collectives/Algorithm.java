package io.orrery.link.collectives;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.Lease;
import io.orrery.support.ComponentCalls;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A selected grpcomm component. Whatever a call into it throws comes out as a {@link ProblemException} that names it. */
public final class Algorithm {
    private final Lease<Grpcomm> lease;
    private final ComponentCalls calls;

    /** @param log takes the stack traces */
    public Algorithm(Lease<Grpcomm> lease, String host, Consumer<String> log) {
        this.lease = lease;
        calls = new ComponentCalls(Grpcomm.FRAMEWORK, lease, host, log);
    }

    String name() {
        return lease.name();
    }

    Optional<List<Integer>> xcastTargets(RoutingTree tree, int self) {
        return calls.call(
                "xcastTargets",
                () -> lease.get().xcastTargets(tree, self).map(targets -> {
                    targets.forEach(target -> Objects.checkIndex(target, tree.size()));
                    return List.copyOf(targets);
                }));
    }

    boolean gathersAmong(int daemons) {
        return callOnLoop("gathersAmong", () -> lease.get().gathersAmong(daemons));
    }

    boolean usesPeerLinks() {
        return callOnLoop("usesPeerLinks", () -> lease.get().usesPeerLinks());
    }

    Grpcomm.Allgather allgather(Group group, Contribution own) {
        Grpcomm.Allgather state = callOnLoop("allgather", () -> lease.get().allgather(group, own));
        return (round, contributions) ->
                calls.runWithoutWaiting("onMessage", () -> state.onMessage(round, contributions));
    }

    private <T> T callOnLoop(String name, Supplier<T> call) {
        var result = new AtomicReference<T>();
        calls.runWithoutWaiting(name, () -> result.set(requireNonNull(call.get(), "it returned null")));
        return requireNonNull(result.get());
    }
}
