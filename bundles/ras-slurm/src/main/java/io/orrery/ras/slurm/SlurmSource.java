package io.orrery.ras.slurm;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import org.osgi.service.component.annotations.Component;

/** The nodes of a Slurm job, from the variables that salloc, sbatch and srun set. */
@Component
@McaComponent(
        framework = "ras",
        component = "slurm",
        priority = SlurmSource.PRIORITY,
        whenSet = {"SLURM_JOB_ID", "SLURM_JOBID"})
public final class SlurmSource implements AllocationSource {
    static final int PRIORITY = 50;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Allocation allocation(Settings settings) {
        return SlurmVariables.allocation(settings.environment());
    }
}
