package io.orrery.pmix.s1;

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

/** Reaches srun through Slurm's PMI-1 library, which works whatever {@code --mpi} says. */
@Component
@McaComponent(
        framework = "pmix",
        component = "s1",
        priority = Slurm1Pmix.PRIORITY,
        variables = "pmix_s1_library",
        whenSet = "SLURM_STEP_NUM_TASKS")
public final class Slurm1Pmix implements Pmix {
    static final int PRIORITY = 10;

    private static final Variable<String> LIBRARY = Variable.of(
                    "pmix_s1_library", ValueType.STRING, "libpmi.so.0", "Slurm's PMI-1 library")
            .atLevel(3);
    private static final String SYMBOL = "PMI_Get_clique_size";

    @Override
    public List<Variable<?>> variables() {
        return List.of(LIBRARY);
    }

    /** Only a step counts: in a plain process of an allocation the library would start up with no server. */
    @Override
    public Offer query(Settings settings) {
        if ("4294967290".equals(settings.environment().get("SLURM_STEP_ID"))) {
            return new Offer.Decline("this is salloc's interactive step, not one of srun's");
        }
        return Launchers.declineUnless(settings, Launchers.Kind.SLURM)
                .orElseGet(() -> CLibrary.offer(settings, LIBRARY, SYMBOL, PRIORITY));
    }

    @Override
    public Connection connect(Settings settings) {
        return new Pmi1Connection(new CLibrary(settings.get(LIBRARY), SYMBOL));
    }
}
