package io.orrery.pmix.fault;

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
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Wraps another component, and records its operations, or delays, fails or drops one. */
@Component
@McaComponent(
        framework = "pmix",
        component = "fault",
        priority = FaultPmix.PRIORITY,
        variables = {
            "pmix_fault_wraps",
            "pmix_fault_action",
            "pmix_fault_operation",
            "pmix_fault_nth",
            "pmix_fault_ranks",
            "pmix_fault_delay",
            "pmix_fault_log"
        })
public final class FaultPmix implements Pmix {
    static final int PRIORITY = 1000;

    private static final Variable<String> WRAPS =
            Variable.of("pmix_fault_wraps", ValueType.STRING, "^fault", "The selection list for the component inside");
    private static final FaultPlan.Variables PLAN =
            new FaultPlan.Variables("pmix", "fence", "fetch", "publish", "lookup", "unpublish", "abort", "close");

    private final Selector selector;

    @Activate
    public FaultPmix(@Reference Selector selector) {
        this.selector = selector;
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
    public Connection connect(Settings settings) {
        Selection<Pmix> inside = selector.select(
                Pmix.FRAMEWORK,
                selector.settings(
                        Map.of("pmix", settings.get(WRAPS), "pmix_fault_action", ""),
                        settings.environment(),
                        settings.directory(),
                        settings::warn));
        try {
            Lease<Pmix> wrapped = inside.winners().stream()
                    .filter(lease -> !lease.name().equals("fault"))
                    .findAny()
                    .orElseThrow(() -> new ProblemException(
                            "the fault component has nothing to wrap", inside.declines(), "set " + WRAPS));
            Connection connection = wrapped.get().connect(settings);
            return new FaultConnection(
                    connection,
                    new FaultPlan(PLAN, settings, connection.identity().size()),
                    wrapped,
                    settings::warn);
        } catch (RuntimeException e) {
            inside.close();
            throw e;
        }
    }
}
