package io.orrery.head;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.daemon.Network;
import io.orrery.daemon.NodeFactory;
import io.orrery.daemon.Topologies;
import io.orrery.head.output.MergedDestination;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.Cluster;
import io.orrery.placement.HostPool;
import io.orrery.placement.HostWish;
import io.orrery.placement.Placer;
import io.orrery.placement.Policy;
import io.orrery.placement.Request;
import io.orrery.placement.Usage;
import io.orrery.ras.AllocationSource;
import io.orrery.support.Workers;
import io.orrery.topo.Topology;
import io.orrery.wireup.Wireup;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** The service behind the embedding API. It makes virtual machines, and closes those that are left when it stops. */
@Component(service = {Orrery.class, Declarations.class})
public final class Head implements Orrery, Declarations {
    private static final Variable<String> TOPOLOGY_FILE = Variable.string(
                    "hwloc_base_topo_file", "For plan: hwloc XML to take as every node's hardware")
            .atLevel(3);

    private final Selector selector;
    private final Services services;
    private final Set<VirtualMachine> machines = ConcurrentHashMap.newKeySet();

    /** What a virtual machine is built from. */
    record Services(Selector selector, NodeFactory nodes, Network network) {}

    @Activate
    public Head(@Reference Selector selector, @Reference NodeFactory nodes, @Reference Network network) {
        this.selector = selector;
        services = new Services(selector, nodes, network);
    }

    @Override
    public Job run(JobSpec job) {
        var events = new JobEvents(job.listener());
        try {
            JobSettings settings = JobSettings.of(job, Map.of(), selector, events::warn);
            Workers.daemon("orrery-opener", () -> openWireups(settings.settings()))
                    .start();
            HostPool pool = poolFor(settings, true);
            Topology here = Topologies.load(selector, settings.settings(), "");
            boolean onlyHere = pool.hosts().size() == 1 && pool.hosts().get(0).local();
            BitSet wanted = onlyHere
                    ? new BitSet()
                    : Placer.candidates(settings.request(), Cluster.of(pool, node -> here, settings.settings()));
            return open(pool, wanted, here, Map.of(), settings.settings()).runAndClose(job, settings, events);
        } catch (ProblemException e) {
            // A warning may be what explains the refusal.
            events.deliverOn(Runnable::run);
            throw e;
        }
    }

    @Override
    public Dvm start(DvmSpec dvm) {
        Settings settings = selector.settings(dvm.parameters(), dvm.environment(), dvm.directory(), dvm.warnings());
        var lists = new HostLists(settings);
        HostPool pool = lists.pool(
                List.of(lists.wish(dvm.hosts())), Optional.empty(), selector, new LocalNames(true, dvm.environment()));
        var everyNode = new BitSet();
        everyNode.set(0, pool.hosts().size());
        return open(pool, everyNode, Topologies.load(selector, settings, ""), dvm.parameters(), settings)
                .awaitReady();
    }

    @Override
    public Plan plan(JobSpec job) {
        JobSettings settings = JobSettings.of(
                job, Map.of(), selector, warning -> job.listener().accept(new JobEvent.Warning(warning)));
        HostPool pool = poolFor(settings, false);
        Topology topology = Topologies.load(
                selector, settings.settings(), settings.settings().get(TOPOLOGY_FILE));
        Plan plan =
                Placer.place(settings.request(), Cluster.of(pool, node -> topology, settings.settings()), new Usage());
        PlacementReports.warnOfStarvedThreads(plan, settings);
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

    private HostPool poolFor(JobSettings job, boolean mayResolve) {
        var wishes = new ArrayList<HostWish>();
        for (Request.Part program : job.request().programs()) {
            wishes.add(program.hosts());
        }
        return new HostLists(job.settings())
                .pool(
                        wishes,
                        job.request().rankFile(),
                        selector,
                        new LocalNames(mayResolve, job.settings().environment()));
    }

    private VirtualMachine open(
            HostPool pool, BitSet wanted, Topology here, Map<String, String> defaults, Settings settings) {
        var machine = new VirtualMachine(pool, wanted, here, defaults, settings, services, this::onClosed);
        machines.add(machine);
        return machine;
    }

    private void onClosed(VirtualMachine machine) {
        machines.remove(machine);
        if (machines.isEmpty()) {
            selector.closeIdle();
        }
    }

    @Deactivate
    void deactivate() {
        for (VirtualMachine machine : machines) {
            machine.close();
        }
    }

    @Override
    public List<Framework<?>> frameworks() {
        return List.of(AllocationSource.FRAMEWORK);
    }

    @Override
    public List<Variable<?>> variables() {
        var variables = new ArrayList<Variable<?>>(MergedDestination.VARIABLES);
        variables.addAll(List.of(
                RunningJob.LINE_BUFFERED, Endings.ALLOW_EXIT_WITHOUT_SYNC, Cluster.DEFAULT_SLOTS, TOPOLOGY_FILE));
        variables.addAll(Policy.VARIABLES);
        variables.addAll(HostLists.VARIABLES);
        variables.addAll(PlacementReports.VARIABLES);
        return variables;
    }
}
