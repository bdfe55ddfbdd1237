package io.orrery.head;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.command.MachineKeeper;
import io.orrery.head.dvm.VirtualMachine;
import io.orrery.head.nodes.Site;
import io.orrery.head.settings.JobDefaults;
import io.orrery.head.settings.JobSettings;
import io.orrery.mca.Selector;
import io.orrery.topo.Topology;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The virtual machine of a warm run-time. The next job gets it if it has the daemons that the job would have started, and
 * otherwise a new one. Jobs on this node alone have one of their own, so that they do not cost the others their daemons.
 */
final class KeptMachine implements MachineKeeper.Kept {

    private final Head head;
    private final Selector selector;
    private final Runnable onSpoiled;

    /** By whether it reaches other nodes. */
    private final Map<Boolean, VirtualMachine> machines = new ConcurrentHashMap<>();

    private @Nullable Set<String> machineVariables;
    /** Those of the last job, with which all the machines agree. */
    private @Nullable DaemonSettings last;

    private boolean mustClose;

    KeptMachine(Head head, Selector selector, Runnable onSpoiled) {
        this.head = head;
        this.selector = selector;
        this.onSpoiled = onSpoiled;
    }

    @Override
    public Job run(JobSpec job) {
        return head.runAlone(job, this::machineFor);
    }

    private VirtualMachine machineFor(JobSettings job) {
        var asked = new DaemonSettings(job.settings());
        mustClose = asked.areForOneJob();
        DaemonSettings before = last;
        if (before != null && (mustClose || !asked.agreeWith(before, name -> isOfMachine(name, before)))) {
            close();
        }
        last = asked;
        Topology known = null;
        for (VirtualMachine kept : machines.values()) {
            known = kept.site().topology();
        }

        Site site = head.siteFor(job, asked.ofMachine(), known);
        BitSet wanted = Head.wantedBy(job, site);
        boolean reachesOthers =
                wanted.stream().anyMatch(node -> !site.pool().hosts().get(node).local());
        VirtualMachine kept = machines.get(reachesOthers);
        if (kept != null && kept.hasDaemonsFor(site, wanted)) {
            return kept;
        } else if (kept != null) {
            close(kept);
        }
        VirtualMachine opened = head.open(site, wanted, Optional.empty());
        machines.put(reachesOthers, opened);
        opened.keep(() -> {
            if (machines.containsValue(opened)) {
                onSpoiled.run();
            }
        });
        return opened;
    }

    /** The inventory loads every component, so it is taken once, and only when two jobs' variables differ. */
    private boolean isOfMachine(String name, DaemonSettings settings) {
        if (machineVariables == null) {
            machineVariables = JobDefaults.machineVariables(selector, settings.ofMachine());
        }
        return machineVariables.contains(name);
    }

    @Override
    public boolean isAsNew() {
        return !mustClose && machines.values().stream().allMatch(VirtualMachine::isAsNew);
    }

    @Override
    public void close() {
        machines.values().forEach(this::close);
    }

    private void close(VirtualMachine machine) {
        machines.values().remove(machine);
        machine.close();
    }
}
