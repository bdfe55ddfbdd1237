package io.orrery.head.nodes;

import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Lease;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.hosts.Host;
import io.orrery.plm.DaemonLauncher;
import io.orrery.support.ComponentCalls;
import java.util.BitSet;
import java.util.List;

/** Decides who starts the ranks on the head's own node: the head, or a daemon that is launched with the others. */
public final class HeadNode {
    public static final Variable<Boolean> GETS_DAEMON = Variable.flag(
                    "ras_base_launch_orted_on_hn",
                    "Start the ranks on the launcher's node from a daemon too. If not set: in a job on several nodes, where the plm component asks for it")
            .atLevel(4)
            .with(Variable.Flag.PER_DVM);

    private HeadNode() {}

    /** Returns whether the user wants a daemon there, even for a job on that node alone. */
    public static boolean isDaemonForced(Settings settings) {
        return settings.get(GETS_DAEMON);
    }

    /**
     * This may block.
     *
     * @param wanted the nodes of the pool that get a daemon at once
     */
    public static boolean getsDaemon(Site site, BitSet wanted, Selector selector) {
        Settings settings = site.settings();
        if (wanted.isEmpty() || settings.isSet(GETS_DAEMON)) {
            return isDaemonForced(settings);
        }
        List<Host> hosts = site.pool().hosts();
        if (hosts.stream().noneMatch(Host::local)
                || wanted.stream().allMatch(node -> hosts.get(node).local())) {
            return false;
        }
        try (Selection<DaemonLauncher> launchers = selector.select(DaemonLauncher.FRAMEWORK, settings)) {
            if (launchers.winners().isEmpty()) {
                return false;
            }
            Lease<DaemonLauncher> winner = launchers.winners().get(0);
            return new ComponentCalls(DaemonLauncher.FRAMEWORK, winner, ThisProcess.hostName())
                    .call("startsDaemonOnHeadNode", () -> winner.get().startsDaemonOnHeadNode(settings));
        }
    }
}
