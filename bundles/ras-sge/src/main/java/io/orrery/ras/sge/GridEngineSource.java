package io.orrery.ras.sge;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import org.osgi.service.component.annotations.Component;

/** The nodes of a Grid Engine parallel environment. A line of its file is a host, its slots, a queue and a binding. */
@Component
@McaComponent(
        framework = "ras",
        component = "sge",
        priority = GridEngineSource.PRIORITY,
        whenSet = GridEngineSource.HOST_FILE)
public final class GridEngineSource implements AllocationSource {
    static final int PRIORITY = 20;
    static final String HOST_FILE = "PE_HOSTFILE";

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Allocation allocation(Settings settings) {
        return Allocation.read(settings, HOST_FILE, words -> {
            if (words.size() < 2) {
                throw new IllegalArgumentException("'" + words.get(0) + "' has no number of slots");
            }
            return Allocation.parseCount(words.get(1));
        });
    }
}
