package io.orrery.head;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.command.DvmBundle;
import io.orrery.command.DvmSockets;
import io.orrery.command.MachineKeeper;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Topologies;
import io.orrery.head.campaign.Campaign;
import io.orrery.head.campaign.JobTable;
import io.orrery.head.dvm.CampaignParts;
import io.orrery.head.dvm.ServedMachine;
import io.orrery.head.dvm.Services;
import io.orrery.head.dvm.VirtualMachine;
import io.orrery.head.events.EventLog;
import io.orrery.head.events.JobEvents;
import io.orrery.head.events.Notices;
import io.orrery.head.events.Timeline;
import io.orrery.head.history.EventHistory;
import io.orrery.head.job.Endings;
import io.orrery.head.job.World;
import io.orrery.head.journal.Journal;
import io.orrery.head.journal.JournalFiles;
import io.orrery.head.nodes.HeadNode;
import io.orrery.head.nodes.Site;
import io.orrery.head.output.MergedDestination;
import io.orrery.head.queue.Demand;
import io.orrery.head.reports.NodeReports;
import io.orrery.head.reports.PlacementReports;
import io.orrery.head.run.JobRunner;
import io.orrery.head.settings.HostLists;
import io.orrery.head.settings.JobSettings;
import io.orrery.head.settings.LocalNames;
import io.orrery.head.settings.PointlessVariables;
import io.orrery.headline.Headline;
import io.orrery.linux.process.UsableMemory;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.Placer;
import io.orrery.placement.Request;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.policy.Policy;
import io.orrery.protocol.Mpir;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Preloading;
import io.orrery.queue.QueuePolicy;
import io.orrery.ras.AllocationSource;
import io.orrery.support.Advice;
import io.orrery.support.Installer;
import io.orrery.support.OnlyJob;
import io.orrery.support.UniverseSize;
import io.orrery.support.VariableNames;
import io.orrery.support.Workers;
import io.orrery.topo.Topology;
import io.orrery.wireup.Wireup;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * The service behind the embedding API. It makes virtual machines, and closes those that are left when it stops. It is
 * immediate, so that they outlive the bundle that started them.
 */
@Component(
        service = {Orrery.class, MachineKeeper.class, Declarations.class},
        immediate = true)
public final class Head implements Orrery, MachineKeeper, Declarations {
    private static final Variable<String> TOPOLOGY_FILE = Variable.string(
                    VariableNames.HWLOC_BASE_TOPO_FILE, "For plan: hwloc XML to take as every node's hardware")
            .atLevel(3);

    private final Selector selector;
    private final Services services;
    private final List<VirtualMachine> machines = new CopyOnWriteArrayList<>();
    private final JournalFiles journals = new JournalFiles();

    private final BundleContext context;
    private boolean stopped;

    @Activate
    public Head(
            @Reference Selector selector,
            @Reference Installer installer,
            @Reference NodeFactory nodes,
            @Reference Network network,
            BundleContext context) {
        this.context = context;
        this.selector = selector;
        services = new Services(selector, installer, nodes, network);
    }

    @Override
    public Job run(JobSpec job) {
        return runAlone(job, settings -> {
            Site site = siteFor(settings, settings.settings(), null);
            return open(site, wantedBy(settings, site), Optional.empty());
        });
    }

    @Override
    public Kept keep(Runnable onSpoiled) {
        return new KeptMachine(this, selector, onSpoiled);
    }

    Job runAlone(JobSpec job, Function<JobSettings, VirtualMachine> machineFor) {
        return Advice.of(job.parameters()).call(() -> {
            Campaign.requireNoQueue(job);
            var events = new JobEvents(job);
            try {
                JobSettings settings = JobSettings.of(job, null, selector, events::warn);
                return machineFor.apply(settings).run(job, settings, events);
            } catch (ProblemException e) {
                events.deliverBeforeRefusal();
                throw e;
            }
        });
    }

    /** @param known this machine's hardware; null to read it */
    Site siteFor(JobSettings job, Settings ofMachine, @Nullable Topology known) {
        if (known == null) {
            Workers.daemon("orrery-opener", () -> openWireups(job.settings())).start();
        }
        var names = new LocalNames(!job.settings().get(JobRunner.DO_NOT_LAUNCH), job.settings());
        HostPool pool = poolFor(job, names);
        return new Site(
                pool,
                known != null ? known : Topologies.load(selector, job.settings(), ""),
                names.aliases(),
                ofMachine);
    }

    /** Returns the nodes that get a daemon at once. */
    static BitSet wantedBy(JobSettings job, Site site) {
        boolean onlyHere = site.pool().hosts().size() == 1
                && site.pool().hosts().get(0).local()
                && !HeadNode.isDaemonForced(site.settings());
        return onlyHere || job.settings().get(JobRunner.DO_NOT_LAUNCH)
                ? new BitSet()
                : Placer.candidates(job.request(), site.assumedCluster());
    }

    @Override
    public Dvm start(DvmSpec dvm) {
        requireActive();
        Advice advice = Advice.of(dvm.parameters());
        DvmSpec spec = dvm.withWarnings(warning -> dvm.warnings().accept(advice.reword(warning)));
        return advice.call(() ->
                spec.takesCommands() ? ServedMachine.start(spec, context, this::startMachine) : startMachine(spec));
    }

    @Override
    public Dvm connect(String name) {
        requireActive();
        return Advice.FOR_PROGRAMS.call(
                () -> DvmBundle.service(context, DvmSockets.class).connect(name));
    }

    private VirtualMachine startMachine(DvmSpec dvm) {
        Settings settings = selector.settings(dvm.parameters(), dvm.environment(), dvm.directory(), dvm.warnings())
                .with(Topologies.FIND_DEVICES, true);
        var lists = new HostLists(settings);
        var names = new LocalNames(true, settings);
        HostPool pool = lists.pool(List.of(lists.wish(dvm.hosts())), Optional.empty(), selector, names);
        var site = new Site(pool, Topologies.load(selector, settings, ""), names.aliases(), settings);
        requireFree(dvm.name());
        var parts = new CampaignParts(dvm, settings, selector, journals);
        VirtualMachine machine;
        try {
            machine = open(site, site.assumedCluster().available(), Optional.of(parts));
        } catch (RuntimeException e) {
            parts.close();
            throw e;
        }
        machine.start();
        return machine;
    }

    @Override
    public List<Dvm> machines() {
        return machines.stream()
                .filter(machine -> !machine.isForOneJob())
                .map(Dvm.class::cast)
                .toList();
    }

    @Override
    public Plan plan(JobSpec job) {
        return Advice.of(job.parameters()).call(() -> place(job));
    }

    private Plan place(JobSpec job) {
        JobSettings settings =
                JobSettings.of(job, null, selector, warning -> job.listener().accept(new JobEvent.Warning(warning)));
        String topologyFile = settings.settings().get(TOPOLOGY_FILE);
        var names = new LocalNames(false, settings.settings());
        HostPool pool = poolFor(settings, names);
        var site = new Site(
                pool,
                Topologies.load(selector, settings.settings(), topologyFile),
                names.aliases(),
                settings.settings());
        Placement plan = Placer.place(
                settings.request(),
                topologyFile.isEmpty() ? site.assumedCluster(UsableMemory.here()) : site.assumedCluster(),
                new Usage());
        PlacementReports.warn(plan, settings);
        return plan;
    }

    /** Winners stay open, so this takes their loading off the job's way while the hardware is being read. */
    private void openWireups(Settings settings) {
        try {
            selector.select(Wireup.FRAMEWORK, settings).close();
        } catch (ProblemException e) {
            // The node selects again, and reports it.
        }
    }

    private HostPool poolFor(JobSettings job, LocalNames names) {
        var wishes = new ArrayList<HostWish>();
        for (Request.Part program : job.request().programs()) {
            wishes.add(program.hosts());
        }
        return new HostLists(job.settings()).pool(wishes, job.request().rankFile(), selector, names);
    }

    private synchronized void requireActive() {
        if (stopped) {
            throw new ProblemException(
                    Headline.ORRERY_STOPPED.text(),
                    "its bundle, or one that it needs, is not active",
                    "get the service again");
        }
    }

    synchronized VirtualMachine open(Site site, BitSet wanted, Optional<CampaignParts> parts) {
        requireActive();
        parts.ifPresent(opened -> requireFree(opened.name()));
        var machine = new VirtualMachine(site, wanted, parts, services, this::onClosed);
        machines.add(machine);
        return machine;
    }

    private void requireFree(String name) {
        if (find(name).isPresent()) {
            throw new ProblemException(Headline.NAME_TAKEN.with(name), "", "find that one, or choose another name");
        }
    }

    private void onClosed(VirtualMachine machine) {
        machines.remove(machine);
        if (machines.isEmpty()) {
            selector.closeIdle();
        }
    }

    @Deactivate
    void deactivate() {
        synchronized (this) {
            stopped = true;
        }
        for (VirtualMachine machine : machines) {
            machine.close();
        }
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(AllocationSource.FRAMEWORK, QueuePolicy.FRAMEWORK);
    }

    @Override
    public List<Variable<?>> variables() {
        var variables = new ArrayList<Variable<?>>(List.of(
                Endings.ALLOW_EXIT_WITHOUT_SYNC,
                Advice.VARIABLE,
                TOPOLOGY_FILE,
                Topologies.FIND_DEVICES,
                Network.STARTS_IN_ROOT,
                OnlyJob.VARIABLE,
                Demand.STAGED,
                JobTable.HISTORY,
                Journal.FILE,
                EventHistory.MAX_MEBIBYTES,
                HeadNode.GETS_DAEMON,
                EventLog.TARGET,
                World.STARTUP_SECONDS,
                UniverseSize.VARIABLE,
                PortRange.RANGE,
                PortRange.PER_JOB,
                JobSettings.FORWARDED));
        for (List<Variable<?>> more : List.of(
                MergedDestination.VARIABLES,
                JobRunner.VARIABLES,
                Preloading.VARIABLES,
                Mpir.VARIABLES,
                Cluster.VARIABLES,
                Policy.variables(),
                HostLists.VARIABLES,
                LocalNames.VARIABLES,
                PlacementReports.VARIABLES,
                NodeReports.VARIABLES,
                Timeline.VARIABLES,
                Notices.VARIABLES,
                PointlessVariables.VARIABLES)) {
            variables.addAll(more);
        }
        return variables;
    }
}
