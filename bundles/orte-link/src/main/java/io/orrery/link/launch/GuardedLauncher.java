package io.orrery.link.launch;

import static java.util.Objects.requireNonNull;

import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Settings;
import io.orrery.plm.DaemonLauncher;
import io.orrery.plm.Step;
import io.orrery.support.ComponentCalls;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A selected plm component. Whatever a call into it throws, and any result that cannot be used, comes out as a {@link
 * ProblemException} that names it. Call it off the event loop.
 */
public final class GuardedLauncher {
    private final Lease<DaemonLauncher> lease;
    private final ComponentCalls calls;
    private final ComponentCalls callsOnLoop;

    public GuardedLauncher(Lease<DaemonLauncher> lease) {
        this.lease = lease;
        calls = new ComponentCalls(DaemonLauncher.FRAMEWORK, lease, ThisProcess.hostName());
        callsOnLoop = new ComponentCalls(
                DaemonLauncher.FRAMEWORK,
                lease,
                ThisProcess.hostName(),
                trace -> Workers.daemon("orrery-log", () -> Problems.log(trace)).start());
    }

    public String name() {
        return lease.name();
    }

    public boolean launchesAlongTree(Settings settings) {
        return calls.call("launchesAlongTree", () -> lease.get().launchesAlongTree(settings));
    }

    public Map<String, String> rankVariables() {
        return calls.call("rankVariables", () -> Map.copyOf(lease.get().rankVariables()));
    }

    public Set<String> nodeVariables() {
        return calls.call("nodeVariables", () -> Set.copyOf(lease.get().nodeVariables()));
    }

    int concurrency(Settings settings) {
        return Math.max(1, calls.call("concurrency", () -> lease.get().concurrency(settings)));
    }

    /** The steps' {@link Step#reportsExit} may be called on the event loop. */
    List<Step> steps(DaemonLauncher.Request request) {
        return calls.call("steps", () -> {
            List<Step> steps =
                    lease.get().steps(request).stream().map(this::checked).toList();
            List<DaemonLauncher.Target> covered =
                    steps.stream().flatMap(step -> step.targets().stream()).toList();
            if (covered.size() != request.targets().size()
                    || !Set.copyOf(covered).equals(Set.copyOf(request.targets()))) {
                throw new IllegalArgumentException("its steps do not start one daemon on each target");
            }
            return steps;
        });
    }

    private Step checked(Step step) {
        if (step.command().isEmpty() || step.targets().isEmpty()) {
            throw new IllegalArgumentException("a step has no command or no target");
        }
        return new Step(
                List.copyOf(step.command()),
                Collections.unmodifiableMap(new LinkedHashMap<>(step.environment())),
                List.copyOf(step.targets()),
                requireNonNull(step.indexVariable(), "indexVariable"),
                requireNonNull(step.ticketDirectory(), "ticketDirectory"),
                line -> callsOnLoop.call("reportsExit", () -> step.reportsExit().test(line)));
    }
}
