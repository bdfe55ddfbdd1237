package io.orrery.pmix.s2;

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

/** Reaches {@code srun --mpi=pmi2} through Slurm's PMI-2 library. */
@Component
@McaComponent(
        framework = "pmix",
        component = Slurm2Pmix.NAME,
        priority = Slurm2Pmix.PRIORITY,
        variables = "pmix_s2_library",
        whenSet = "SLURM_STEP_NUM_TASKS")
public final class Slurm2Pmix implements Pmix {
    static final String NAME = "s2";
    static final int PRIORITY = 20;

    private static final Variable<String> LIBRARY = Variable.of(
                    "pmix_s2_library", ValueType.STRING, "libpmi2.so.0", "Slurm's PMI-2 library")
            .atLevel(3);
    private static final String SYMBOL = "PMI2_KVS_Fence";

    @Override
    public List<Variable<?>> variables() {
        return List.of(LIBRARY);
    }

    /** Without PMI_FD the library would start up as a job of one. */
    @Override
    public Offer query(Settings settings) {
        return Launchers.declineUnless(settings, Launchers.Kind.SLURM)
                .or(() -> Launchers.declineWithoutPmiFd(settings, NAME))
                .orElseGet(() -> CLibrary.offer(settings, LIBRARY, SYMBOL, PRIORITY));
    }

    @Override
    public Connection connect(Settings settings) {
        Launchers.claimPmiFd(settings, NAME);
        return new Pmi2Connection(new CLibrary(settings.get(LIBRARY), SYMBOL));
    }
}
