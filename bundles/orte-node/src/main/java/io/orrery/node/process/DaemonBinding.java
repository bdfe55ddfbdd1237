package io.orrery.node.process;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Ranges;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.List;

/** Keeps a daemon, the launcher included, on CPUs of its own. */
public final class DaemonBinding {
    public static final Variable<String> CORES = Variable.string(
                    "orte_daemon_cores",
                    "The logical cores, as in 0,2-3, that the launcher and the daemons are bound to. Unbound ranks still get all")
            .atLevel(5)
            .with(Variable.Flag.PER_DVM);

    private DaemonBinding() {}

    /** @throws ProblemException if this node lacks one of them */
    public static void apply(Settings settings, Topology machine) {
        if (settings.get(CORES).isEmpty()) {
            return;
        }
        List<CpuSet> cores =
                machine.allowedObjects(machine.objects(Level.CORE).isEmpty() ? Level.HWTHREAD : Level.CORE);
        try {
            ThisProcess.bindAllThreads(Ranges.parse(settings.get(CORES), cores.size() - 1).stream()
                    .mapToObj(cores::get)
                    .reduce(CpuSet.EMPTY, CpuSet::union)
                    .toBitSet());
        } catch (IllegalArgumentException e) {
            throw new ProblemException(
                    Headline.INVALID_VALUE.with(CORES + " on " + ThisProcess.hostName()),
                    String.valueOf(e.getMessage()),
                    "name cores that every node has");
        }
    }
}
