package io.orrery.wireup.pmi;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Serves PMI-1 and PMI-2, which MPICH, Intel MPI and Slurm's libpmi2 speak, on a socket for each rank. */
@Component
@McaComponent(
        framework = "wireup",
        component = "pmi",
        priority = PmiWireup.PRIORITY,
        variables = "wireup_pmi_share_topology")
public final class PmiWireup implements Wireup {
    static final int PRIORITY = 50;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(PmiSession.SHARE_TOPOLOGY);
    }

    @Override
    public Session open(WireupJob job) {
        return new PmiSession(job);
    }
}
