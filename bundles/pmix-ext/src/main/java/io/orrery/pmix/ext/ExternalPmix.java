package io.orrery.pmix.ext;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmi.CLibrary;
import io.orrery.pmi.Launchers;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Reaches any PMIx server, such as Open MPI's or Slurm's, through libpmix. */
@Component
@McaComponent(
        framework = "pmix",
        component = "ext",
        priority = ExternalPmix.PRIORITY,
        variables = "pmix_ext_library",
        whenSet = "PMIX_NAMESPACE")
public final class ExternalPmix implements Pmix {
    static final int PRIORITY = 30;
    static final String SLURM_NAMESPACE = "slurm.";

    private static final Variable<String> LIBRARY = Variable.of(
                    "pmix_ext_library", ValueType.STRING, "libpmix.so.2", "libpmix, version 4.1 or later")
            .atLevel(3);
    private static final String SYMBOL = "PMIx_Info_load";

    @Override
    public List<Variable<?>> variables() {
        return List.of(LIBRARY);
    }

    @Override
    public Offer query(Settings settings) {
        if (!settings.environment().containsKey("PMIX_RANK")) {
            return new Offer.Decline("PMIX_RANK is unset");
        }
        // srun passes an outer launcher's variables on, and with --mpi=pmix marks its own.
        boolean slurmsOwn =
                settings.environment().getOrDefault("PMIX_NAMESPACE", "").startsWith(SLURM_NAMESPACE);
        return Launchers.declineUnless(
                        settings,
                        slurmsOwn ? Launchers.Kind.SLURM : Launchers.Kind.OPEN_MPI,
                        Launchers.Kind.ORRERY,
                        Launchers.Kind.CRAY)
                .orElseGet(() -> CLibrary.offer(settings, LIBRARY, SYMBOL, PRIORITY));
    }

    @Override
    public Connection connect(Settings settings) {
        return new PmixConnection(new PmixCalls(new CLibrary(settings.get(LIBRARY), SYMBOL)));
    }
}
