package io.orrery.head.reports;

import io.orrery.api.NodeStatus;
import io.orrery.api.Output;
import io.orrery.api.Plan;
import io.orrery.daemon.DebugLog;
import io.orrery.head.job.World;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.output.OutputPump;
import io.orrery.head.queue.Slots;
import io.orrery.head.settings.JobSettings;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.cluster.Placement;
import io.orrery.support.VariableNames;
import io.orrery.wireup.JobMap;
import java.util.List;

/** ORTE's listings of nodes and of processes. */
public final class NodeReports {
    private static final Variable<Boolean> ALLOCATION = Variable.flag(
                    VariableNames.ORTE_DISPLAY_ALLOC, "Print the nodes and their slots, once the daemons have reported")
            .withSynonym("ras_base_display_alloc", Variable.Flag.DEPRECATED);
    private static final Variable<Boolean> DETAILS = Variable.flag(
                    VariableNames.ORTE_DISPLAY_DEVEL_ALLOC,
                    "As orte_display_alloc, and the listings of nodes and processes carry internal detail")
            .withSynonym("ras_base_display_devel_alloc", Variable.Flag.DEPRECATED);
    private static final Variable<Boolean> PROCESSES = Variable.flag(
                    VariableNames.ORTE_OUTPUT_DEBUGGER_PROCTABLE,
                    "Print each rank's host, program and pid, once all have started")
            .inScope(Variable.Scope.ALL);
    public static final List<Variable<?>> VARIABLES = List.of(ALLOCATION, DETAILS, PROCESSES);

    private NodeReports() {}

    static boolean wantsDetail(Settings settings) {
        return settings.get(DETAILS) || new DebugLog(settings).wantsDetail();
    }

    /** Prints the nodes as they were before the job took its slots, if that is asked for. */
    public static void printAllocation(
            Slots slots, Daemons daemons, Placement job, Settings settings, OutputPump output) {
        if (!settings.get(ALLOCATION) && !settings.get(DETAILS)) {
            return;
        }
        List<NodeStatus> nodes = slots.nodes();
        long[] own = new long[nodes.size()];
        job.shares()
                .forEach(share -> own[share.node()] =
                        share.units() / daemons.cluster().pool().cpusPerSlot(share.node()));
        var text = new StringBuilder("\n======================   ALLOCATED NODES   ======================\n");
        for (int node = 0; node < nodes.size(); node++) {
            NodeStatus status = nodes.get(node);
            Plan.Node planned = job.nodes().get(node);
            boolean up = daemons.isUp(node);
            text.append("\t%s: slots=%d max_slots=%d slots_inuse=%d state=%s\n"
                    .formatted(
                            status.name(),
                            status.slots(),
                            planned.maxSlots(),
                            status.usedSlots() - own[node],
                            status.unavailable().isPresent() ? "DOWN" : up ? "UP" : "UNKNOWN"));
            if (!daemons.aliasesOf(node).isEmpty()) {
                text.append("\t\taliases: " + String.join(",", daemons.aliasesOf(node)) + "\n");
            }
            if (wantsDetail(settings)) {
                text.append("\t\tdaemon="
                        + (up
                                ? daemons.daemonOf(node) + " cpus="
                                        + planned.topology().allowed()
                                : "none") + "\n");
            }
        }
        output.report(
                Output.Channel.STDOUT,
                () -> text + "=================================================================\n");
    }

    public static void printProcesses(World world, JobSettings job, OutputPump output) {
        if (!job.settings().get(PROCESSES)) {
            return;
        }
        JobMap map = world.group().map();
        var text = new StringBuilder("Process table of job " + world.group().job() + ":\n");
        for (int rank = 0; rank < map.size(); rank++) {
            text.append("  (i, host, exe, pid) = (%d, %s, %s, %d)\n"
                    .formatted(
                            rank,
                            map.nodes().get(map.nodeOf(rank)),
                            job.commands().get(map.programOf(rank)).arguments().get(0),
                            world.endings().pidOf(rank)));
        }
        output.report(Output.Channel.STDOUT, text::toString);
    }
}
