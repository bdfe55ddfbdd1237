package io.orrery.wireup.pmix;

import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/**
 * Serves PMIx, which Open MPI speaks. It always accepts and listens for each job; only a rank that connects makes
 * it start libpmix's server, so other jobs never pay for that.
 */
@Component
@McaComponent(
        framework = "wireup",
        component = "pmix",
        priority = PmixWireup.PRIORITY,
        variables = {"wireup_pmix_library", "wireup_pmix_jobs_per_server", "wireup_pmix_own_process"})
public final class PmixWireup implements Wireup {
    static final int PRIORITY = 40;

    private @Nullable Servers servers;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(ServerCommand.LIBRARY, Servers.JOBS_PER_SERVER, ServerCommand.OWN_PROCESS);
    }

    @Override
    public synchronized Session open(WireupJob job) {
        try {
            if (servers == null) {
                servers = new Servers();
            }
            return new PmixSession(job, servers);
        } catch (SystemError e) {
            throw new ProblemException(
                    "cannot listen for PMIx clients",
                    Reasons.of(e),
                    e.remedy().isEmpty() ? "bring the loopback interface up, or pass --mca wireup ^pmix" : e.remedy());
        }
    }

    @Deactivate
    synchronized void deactivate() {
        if (servers != null) {
            servers.close();
        }
    }
}
