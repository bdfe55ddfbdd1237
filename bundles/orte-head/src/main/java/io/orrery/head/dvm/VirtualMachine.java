package io.orrery.head.dvm;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Dvm;
import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.api.Subscription;
import io.orrery.base.ProblemException;
import io.orrery.head.campaign.Campaign;
import io.orrery.head.campaign.CampaignSetup;
import io.orrery.head.events.JobEvents;
import io.orrery.head.history.EventHistory;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.HeadNode;
import io.orrery.head.nodes.NodeRequests;
import io.orrery.head.nodes.Site;
import io.orrery.head.run.HeadPlatform;
import io.orrery.head.settings.HostLists;
import io.orrery.head.settings.JobDefaults;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Inventory;
import io.orrery.mca.Settings;
import io.orrery.support.Advice;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A virtual machine as its users see it, from any thread. */
public final class VirtualMachine implements Dvm {
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(20);
    private static final Duration LAST_PATIENCE = Duration.ofSeconds(5);

    private final Services services;
    private final Optional<CampaignParts> parts;
    private final Optional<EventHistory> history;
    private final Campaign campaign;
    private final Consumer<VirtualMachine> onClosed;
    private final EventLoop loop;
    private final ElasticPool workers;
    private final Dispatcher dispatcher;
    private final Daemons daemons;
    private final Site site;
    private final NodeRequests nodeRequests;
    private final CompletableFuture<Void> freed = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final BitSet wanted;
    private final boolean daemonOnHeadNode;

    private boolean hasStartedDaemons;

    /** Though it is for one job, it stays open for another. */
    private volatile boolean kept;

    /**
     * @param wanted the nodes of the pool that get a daemon at once
     * @param parts which it closes; empty for a machine that runs one job, and then closes
     */
    public VirtualMachine(
            Site site,
            BitSet wanted,
            Optional<CampaignParts> parts,
            Services services,
            Consumer<VirtualMachine> onClosed) {
        this.parts = parts;
        this.wanted = wanted;
        this.services = services;
        this.onClosed = onClosed;
        daemonOnHeadNode = HeadNode.getsDaemon(site, wanted, services.selector());
        try {
            loop = new EventLoop("orrery-events", this::onBug);
        } catch (SystemError e) {
            throw new ProblemException("cannot start", Reasons.of(e), e.remedy());
        }
        workers = new ElasticPool("orrery-callers", loop);
        var memory = new MemoryBudget(Runtime.getRuntime().maxMemory(), ThisProcess.hostName());
        history = parts.isEmpty()
                ? Optional.empty()
                : Optional.of(new EventHistory(
                        parts.get().events, loop, workers, parts.get().spec.warnings()));
        dispatcher = new Dispatcher(
                new HeadPlatform(loop, workers, memory, loop.arrays()::give, loop::onceReadable),
                site,
                wanted,
                services.daemonSource(loop, memory, site, daemonOnHeadNode),
                parts.isPresent()
                        ? forManyJobs(parts.get(), history.orElseThrow(), site.settings())
                        : CampaignSetup.plain(
                                site.settings(), services.selector(), Optional.of(this::closeUnlessKept)));
        campaign = dispatcher.campaign();
        daemons = dispatcher.services().daemons();
        this.site = site;
        nodeRequests = new NodeRequests(loop, workers, site, daemons);
        dispatcher.services().debug().watch(loop);
    }

    private CampaignSetup forManyJobs(CampaignParts opened, EventHistory events, Settings settings) {
        var defaults = new JobDefaults(opened.spec.parameters(), services.selector(), settings);
        return new CampaignSetup(
                opened.spec.name(),
                opened.table,
                opened.lines(),
                opened.journal,
                events,
                (job, warnings) -> JobSettings.of(job, defaults, services.selector(), warnings),
                Optional.empty());
    }

    private void closeUnlessKept() {
        if (!kept) {
            close();
        }
    }

    /**
     * Makes a machine for one job stay open after that, so that {@link #run} can be called again. Whoever keeps it closes it.
     *
     * @param onSpoiled told when it has lost or gained a node
     */
    public void keep(Runnable onSpoiled) {
        kept = true;
        var unused = dispatcher.spoiled.thenRun(onSpoiled);
    }

    /** Returns whether it is up and idle, and has the nodes that it began with. */
    public boolean isAsNew() {
        return !closing.get()
                && daemons.ready.isDone()
                && !dispatcher.spoiled.isDone()
                && dispatcher.services().slots().isIdle();
    }

    /** Returns whether a job would find here the daemons that it would otherwise start on these nodes. */
    public boolean hasDaemonsFor(Site other, BitSet nodes) {
        return site.pool().isSameAs(other.pool())
                && (wanted.equals(nodes)
                        || (nodes.stream().allMatch(wanted::get)
                                && HeadNode.getsDaemon(other, nodes, services.selector()) == daemonOnHeadNode));
    }

    public Site site() {
        return site;
    }

    private void onBug(Throwable bug) {
        dispatcher.onBug(bug);
    }

    /** Starts the daemons, and waits until jobs can run. If they never can, it closes the machine and says why. */
    public Dvm start() {
        return closingOnFailure(() -> {
            daemons.start();
            daemons.ready.join();
            parts.filter(opened -> !opened.stored.isEmpty())
                    .ifPresent(opened -> campaign.resume(opened.stored, opened.spec.warnings()));
            return this;
        });
    }

    /** Begins to start the daemons, unless they have been kept, and accepts the machine's only job. */
    public Job run(JobSpec spec, JobSettings job, JobEvents events) {
        if (hasStartedDaemons) {
            campaign.table().startOver();
            return campaign.accept(spec, job, events);
        }
        hasStartedDaemons = true;
        return closingOnFailure(() -> {
            daemons.start();
            return campaign.accept(spec, job, events);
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

    Settings settings() {
        return site.settings();
    }

    /** Adds a last step to closing it, or takes that now if it has closed. */
    void whenClosed(Runnable step) {
        var unused = freed.thenRun(step);
    }

    public boolean isForOneJob() {
        return parts.isEmpty();
    }

    @Override
    public String name() {
        return campaign.name();
    }

    @Override
    public Job submit(JobSpec spec) {
        return Advice.of(spec.parameters()).call(() -> campaign.submit(spec));
    }

    private void requireOpen() {
        campaign.requireOpen();
    }

    @Override
    public Optional<Job> attach(int id) {
        return campaign.table().find(id);
    }

    @Override
    public List<JobStatus> jobs() {
        return campaign.table().statuses();
    }

    @Override
    public Optional<EndReason> reasonOf(int id) {
        return campaign.table().reasonOf(id);
    }

    @Override
    public void events(long since, Consumer<DvmEvent> receiver) {
        requireOpen();
        history.orElseThrow().replay(since, requireNonNull(receiver, "receiver"));
    }

    @Override
    public Subscription subscribe(long since, Consumer<DvmEvent> listener) {
        requireOpen();
        return history.orElseThrow().follow(since, requireNonNull(listener, "listener"));
    }

    @Override
    public List<NodeStatus> nodes() {
        return dispatcher.services().slots().nodes();
    }

    @Override
    public List<NodeDetails> nodeDetails() {
        return dispatcher.services().slots().details(daemons.nodes());
    }

    @Override
    public CompletableFuture<Void> add(Hosts hosts) {
        return nodeRequests
                .add(() -> new HostLists(site.settings()).wish(hosts))
                .exceptionally(error -> {
                    throw new ProblemException(advice().reword(Problems.of(error)));
                });
    }

    @Override
    public CompletableFuture<Void> drain(String host) {
        return nodeRequests.drain(host);
    }

    @Override
    public List<Inventory.Installed> components() {
        return services.installer().installed();
    }

    @Override
    public void install(Path jar) {
        requireOpen();
        advice().run(() -> dispatcher.changes().install(jar, services.installer()));
    }

    @Override
    public void remove(String component) {
        requireOpen();
        advice().run(() -> dispatcher.changes().remove(component, services.installer()));
    }

    private Advice advice() {
        return Advice.of(parts.orElseThrow().spec.parameters());
    }

    @Override
    public void close() {
        if (closing.getAndSet(true)) {
            closed.join();
            return;
        }
        try {
            List<CompletableFuture<?>> ends = campaign.close();
            if (!Workers.awaitAll(ends, CLOSING_PATIENCE)) {
                campaign.giveUp();
                Workers.awaitAll(ends, LAST_PATIENCE);
            }
            history.ifPresent(EventHistory::close);
            daemons.close();
            parts.ifPresent(CampaignParts::close);
            loop.close();
            nodeRequests.close();
            workers.close();
            onClosed.accept(this);
        } finally {
            freed.complete(null);
            closed.complete(null);
        }
    }
}
