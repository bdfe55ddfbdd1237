package io.orrery.head;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Orrery;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.daemon.NodeFactory;
import io.orrery.head.output.MergedDestination;
import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** The service behind the embedding API. It makes virtual machines, and closes those that are left when it stops. */
@Component(service = {Orrery.class, Declarations.class})
public final class Head implements Orrery, Declarations {
    private final Selector selector;
    private final NodeFactory nodes;
    private final Set<VirtualMachine> machines = ConcurrentHashMap.newKeySet();

    @Activate
    public Head(@Reference Selector selector, @Reference NodeFactory nodes) {
        this.selector = selector;
        this.nodes = nodes;
    }

    @Override
    public Job run(JobSpec job) {
        var events = new JobEvents(job.listener());
        try {
            JobSettings settings = JobSettings.of(job, Map.of(), selector, events::warn);
            var hosts = new ArrayList<Hosts>();
            for (Program program : job.programs()) {
                hosts.add(program.hosts());
            }
            return open(hosts, Map.of(), settings.settings()).runAndClose(job, settings, events);
        } catch (ProblemException e) {
            // A warning may be what explains the refusal.
            events.deliverOn(Runnable::run);
            throw e;
        }
    }

    @Override
    public Dvm start(DvmSpec dvm) {
        return open(
                List.of(dvm.hosts()),
                dvm.parameters(),
                selector.settings(dvm.parameters(), dvm.environment(), dvm.directory(), dvm.warnings()));
    }

    private VirtualMachine open(List<Hosts> hosts, Map<String, String> defaults, Settings settings) {
        var machine =
                new VirtualMachine(new Slots(hosts, settings), defaults, settings, selector, nodes, this::onClosed);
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
        return List.of();
    }

    @Override
    public List<Variable<?>> variables() {
        var variables = new ArrayList<Variable<?>>(MergedDestination.VARIABLES);
        variables.addAll(List.of(RunningJob.LINE_BUFFERED, Endings.ALLOW_EXIT_WITHOUT_SYNC, Slots.OVERSUBSCRIBE));
        return variables;
    }
}
