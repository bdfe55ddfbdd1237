package io.orrery.ras.pbs;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import org.osgi.service.component.annotations.Component;

/** The nodes of a PBS Professional, OpenPBS or Torque job. Its node file has a line for each MPI process. */
@Component
@McaComponent(framework = "ras", component = "pbs", priority = PbsSource.PRIORITY, whenSet = PbsSource.NODE_FILE)
public final class PbsSource implements AllocationSource {
    /** Below Slurm, whose Torque wrappers set PBS's variables as well. */
    static final int PRIORITY = 40;

    static final String NODE_FILE = "PBS_NODEFILE";

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Allocation allocation(Settings settings) {
        return Allocation.read(settings, NODE_FILE, words -> {
            if (words.size() > 1) {
                throw new IllegalArgumentException("'" + words.get(1) + "' follows the host, which should stand alone");
            }
            return 1;
        });
    }
}
