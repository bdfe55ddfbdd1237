package io.orrery.head.reports;

import io.orrery.api.NodeStatus;
import io.orrery.api.Output;
import io.orrery.api.Plan;
import io.orrery.daemon.DebugLog;
import io.orrery.head.dvm.Dispatcher;
import io.orrery.head.job.World;
import io.orrery.head.output.OutputPump;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.cluster.Placement;
import io.orrery.wireup.JobMap;
import java.util.List;

/** ORTE's listings of nodes and of processes. */
public final class NodeReports {
    private static final Variable<Boolean> ALLOCATION = Variable.flag(
                    "orte_display_alloc", "Print the nodes and their slots, once the daemons have reported")
            .withSynonym("ras_base_display_alloc", Variable.Flag.DEPRECATED);
    private static final Variable<Boolean> DETAILS = Variable.flag(
                    "orte_display_devel_alloc",
                    "As orte_display_alloc, and the listings of nodes and processes carry internal detail")
            .withSynonym("ras_base_display_devel_alloc", Variable.Flag.DEPRECATED);
    private static final Variable<Boolean> PROCESSES = Variable.flag(
                    "orte_output_debugger_proctable", "Print each rank's host, program and pid, once all have started")
            .inScope(Variable.Scope.ALL);
    public static final List<Variable<?>> VARIABLES = List.of(ALLOCATION, DETAILS, PROCESSES);

    private NodeReports() {}

    static boolean wantsDetail(Settings settings) {
        return settings.get(DETAILS) || new DebugLog(settings).wantsDetail();
    }

    /** Prints the nodes as they were before the job took its slots, if that is asked for. */
    public static void printAllocation(Dispatcher machine, Placement job, Settings settings, OutputPump output) {
        if (!settings.get(ALLOCATION) && !settings.get(DETAILS)) {
            return;
        }
        List<NodeStatus> nodes = machine.slots.nodes();
        long[] own = new long[nodes.size()];
        job.shares()
                .forEach(share -> own[share.node()] =
                        share.units() / machine.daemons.cluster().pool().cpusPerSlot());
        var text = new StringBuilder("\n======================   ALLOCATED NODES   ======================\n");
        for (int node = 0; node < nodes.size(); node++) {
            NodeStatus status = nodes.get(node);
            Plan.Node planned = job.nodes().get(node);
            boolean up = machine.daemons.isUp(node);
            text.append("\t%s: slots=%d max_slots=%d slots_inuse=%d state=%s\n"
                    .formatted(
                            status.name(),
                            status.slots(),
                            planned.maxSlots(),
                            status.usedSlots() - own[node],
                            status.unavailable().isPresent() ? "DOWN" : up ? "UP" : "UNKNOWN"));
            if (!machine.daemons.aliasesOf(node).isEmpty()) {
                text.append("\t\taliases: " + String.join(",", machine.daemons.aliasesOf(node)) + "\n");
            }
            if (wantsDetail(settings)) {
                text.append("\t\tdaemon="
                        + (up
                                ? machine.daemons.daemonOf(node) + " cpus="
                                        + planned.topology().allowed()
                                : "none") + "\n");
            }
        }
        output.report(
                Output.Channel.STDOUT,
                () -> text + "=================================================================\n");
    }

    public static void printProcesses(World world) {
        if (!world.job.settings().get(PROCESSES)) {
            return;
        }
        JobMap map = world.nodes.map;
        var text = new StringBuilder("Process table of job " + world.id() + ":\n");
        for (int rank = 0; rank < map.size(); rank++) {
            text.append("  (i, host, exe, pid) = (%d, %s, %s, %d)\n"
                    .formatted(
                            rank,
                            map.nodes().get(map.nodeOf(rank)),
                            world.job
                                    .commands()
                                    .get(map.programOf(rank))
                                    .arguments()
                                    .get(0),
                            world.endings.pidOf(rank)));
        }
        world.owner.output.report(Output.Channel.STDOUT, text::toString);
    }
}
