package io.orrery.ras.slurm;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import io.orrery.support.SlurmGroups;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** The nodes of a Slurm job, from the variables that salloc, sbatch and srun set. A heterogeneous job's come group by group. */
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
        List<Allocation> groups = SlurmVariables.groups(settings.environment());
        var slots = new LinkedHashMap<String, Integer>();
        for (Allocation group : groups) {
            group.slots().forEach((node, count) -> slots.merge(node, count, Integer::sum));
        }
        try {
            return new Allocation(slots, groups.get(0).cpusPerSlot());
        } catch (IllegalArgumentException e) {
            throw Allocation.malformed("Slurm's heterogeneous job", e);
        }
    }

    @Override
    public Map<String, Integer> cpusPerSlotByNode(Settings settings) {
        var cpus = new HashMap<String, Integer>();
        if (SlurmGroups.suffixes(settings.environment()).size() > 1) {
            for (Allocation group : SlurmVariables.groups(settings.environment())) {
                group.slots().keySet().forEach(node -> cpus.merge(node, group.cpusPerSlot(), Math::min));
            }
        }
        return cpus;
    }

    @Override
    public Map<String, Long> memoryByNode(Settings settings) {
        return SlurmVariables.memory(settings.environment());
    }
}
