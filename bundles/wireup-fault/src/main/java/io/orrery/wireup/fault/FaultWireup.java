package io.orrery.wireup.fault;

import io.orrery.base.ProblemException;
import io.orrery.mca.Lease;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmi.FaultPlan;
import io.orrery.support.Workers;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Takes the place of another component in a job, and records its operations, or delays, fails or drops one. */
@Component
@McaComponent(
        framework = "wireup",
        component = "fault",
        priority = FaultWireup.PRIORITY,
        variables = {
            "wireup_fault_wraps",
            "wireup_fault_action",
            "wireup_fault_operation",
            "wireup_fault_nth",
            "wireup_fault_ranks",
            "wireup_fault_delay",
            "wireup_fault_log"
        })
public final class FaultWireup implements Wireup {
    static final int PRIORITY = 1000;

    static final Variable<String> WRAPS =
            Variable.of("wireup_fault_wraps", ValueType.STRING, "pmi", "The component inside");
    private static final FaultPlan.Variables PLAN =
            new FaultPlan.Variables("wireup", "request", "join", "allgather", "finalize", "abort");

    private final Selector selector;
    /** Ending a lease may block, which a session must not. */
    private final ExecutorService releaser = Workers.single("orrery-fault");

    @Activate
    public FaultWireup(@Reference Selector selector) {
        this.selector = selector;
    }

    @Deactivate
    void deactivate() {
        releaser.shutdown();
    }

    @Override
    public List<Variable<?>> variables() {
        return Stream.concat(Stream.of(WRAPS), PLAN.all().stream()).toList();
    }

    @Override
    public Offer query(Settings settings) {
        return PLAN.offer(settings, PRIORITY);
    }

    @Override
    public Set<String> replaces(Settings settings) {
        return Stream.of(settings.get(WRAPS))
                .filter(name -> !name.equals("fault"))
                .collect(Collectors.toSet());
    }

    @Override
    public Session open(WireupJob job) {
        var plan = new FaultPlan(PLAN, job.settings(), job.map().size());
        Selection<Wireup> all = selector.select(Wireup.FRAMEWORK, job.settings());
        try {
            Lease<Wireup> wrapped = all.winners().stream()
                    .filter(lease -> replaces(job.settings()).contains(lease.name()))
                    .findAny()
                    .orElseThrow(() -> new ProblemException(
                            "the fault component has nothing to wrap",
                            "'" + job.settings().get(WRAPS) + "' is not another component of this job",
                            "set " + WRAPS));
            wrapped.onRevoked(job::fail);
            return new FaultSession(job, plan, wrapped.get(), () -> releaser.execute(all::close));
        } catch (RuntimeException e) {
            all.close();
            throw e;
        }
    }
}
