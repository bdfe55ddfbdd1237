package io.orrery.head.dvm;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeStatus;
import io.orrery.base.ProblemException;
import io.orrery.head.Head;
import io.orrery.head.events.JobEvents;
import io.orrery.head.nodes.Site;
import io.orrery.head.queue.Demand;
import io.orrery.head.settings.JobDefaults;
import io.orrery.head.settings.JobSettings;
import io.orrery.mca.Inventory;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A virtual machine as its users see it, from any thread. */
public final class VirtualMachine implements Dvm {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(20);

    private final String name;
    private final Head.Services services;
    private final JobDefaults defaults;
    private final Consumer<VirtualMachine> onClosed;
    private final Dispatcher machine;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private boolean closing;

    /**
     * @param wanted the nodes of the pool that get a daemon at once
     * @param spec empty for a machine that runs one job, and then closes
     */
    public VirtualMachine(
            Site site,
            BitSet wanted,
            Optional<DvmSpec> spec,
            Head.Services services,
            Consumer<VirtualMachine> onClosed) {
        this.services = services;
        this.onClosed = onClosed;
        machine =
                new Dispatcher(site, wanted, services, spec.isPresent() ? Optional.empty() : Optional.of(this::close));
        name = spec.isEmpty() || spec.get().name().isEmpty()
                ? machine.uniqueName
                : spec.get().name();
        defaults = new JobDefaults(
                spec.isEmpty() ? Map.of() : spec.get().parameters(), services.selector(), site.settings());
    }

    /** Starts the daemons, and waits until jobs can run. If they never can, it closes the machine and says why. */
    public Dvm start() {
        return closingOnFailure(() -> {
            machine.daemons.start();
            machine.daemons.ready.join();
            return this;
        });
    }

    /** Begins to start the daemons, and accepts the machine's only job. */
    public Job run(JobSpec spec, JobSettings job, JobEvents events) {
        return closingOnFailure(() -> {
            machine.daemons.start();
            return accept(spec, job, events);
        });
    }

    private <T> T closingOnFailure(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            close();
            throw e instanceof CompletionException ? new ProblemException(Problems.of(e)) : e;
        }
    }

    public boolean isForOneJob() {
        return machine.forOneJob;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Job submit(JobSpec spec) {
        var events = new JobEvents(spec.listener());
        try {
            return accept(spec, JobSettings.of(spec, defaults, services.selector(), events::warn), events);
        } catch (ProblemException e) {
            events.deliverBeforeRefusal();
            throw e;
        }
    }

    private Job accept(JobSpec spec, JobSettings settings, JobEvents events) {
        requireOpen();
        var demand = new Demand(settings, spec);
        if (machine.daemons.firstCount() == 1 || !machine.forOneJob) {
            demand.placementAlone(machine.daemons.cluster());
        }
        var job = new JobRunner(spec, settings, demand, events, machine);
        synchronized (this) {
            requireOpen();
            machine.enqueue(job);
        }
        return job;
    }

    private synchronized void requireOpen() {
        if (closing) {
            throw new ProblemException("the virtual machine " + name + " is closed", "", "start another");
        }
    }

    @Override
    public Optional<Job> attach(int id) {
        return machine.jobs.find(id);
    }

    @Override
    public List<JobStatus> jobs() {
        return machine.jobs.statuses();
    }

    @Override
    public List<NodeStatus> nodes() {
        return machine.slots.nodes();
    }

    @Override
    public List<Inventory.Installed> components() {
        return services.installer().installed();
    }

    @Override
    public void install(Path jar) {
        requireOpen();
        machine.changes.install(jar);
    }

    @Override
    public void remove(String component) {
        requireOpen();
        machine.changes.remove(component);
    }

    @Override
    public void close() {
        boolean first;
        synchronized (this) {
            first = !closing;
            closing = true;
        }
        if (!first) {
            closed.join();
            return;
        }
        try {
            var ends = new ArrayList<CompletableFuture<?>>();
            for (JobRunner job : machine.jobs.live()) {
                job.cancel();
                ends.add(job.ended);
            }
            Workers.awaitAll(ends, CLOSING_PATIENCE);
            machine.daemons.close();
            machine.loop.close();
            machine.callers.close();
            onClosed.accept(this);
        } finally {
            closed.complete(null);
        }
    }
}
