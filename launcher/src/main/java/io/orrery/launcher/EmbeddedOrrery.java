package io.orrery.launcher;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Plan;
import io.orrery.mca.Selector;
import java.util.List;

/** Orrery in a container of its own, from {@link Standalone#start}. Several can live in one program. */
public final class EmbeddedOrrery implements Orrery, AutoCloseable {
    private final Container container;
    private final Storage storage;
    private final Orrery service;

    EmbeddedOrrery(Container container, Storage storage) {
        this.container = container;
        this.storage = storage;
        service = container.service(Orrery.class, null);
    }

    @Override
    public Job run(JobSpec job) {
        return service.run(job);
    }

    @Override
    public Dvm start(DvmSpec dvm) {
        return service.start(dvm);
    }

    @Override
    public Dvm connect(String name) {
        return service.connect(name);
    }

    @Override
    public List<Dvm> machines() {
        return service.machines();
    }

    @Override
    public Plan plan(JobSpec job) {
        return service.plan(job);
    }

    /** Returns the container's selector, through which a test reaches a component by itself. */
    public Selector selector() {
        return container.service(Selector.class, null);
    }

    /** Cancels the jobs that are left, closes the virtual machines and the connections, and frees everything. */
    @Override
    public void close() {
        container.stop();
        storage.remove();
    }
}
