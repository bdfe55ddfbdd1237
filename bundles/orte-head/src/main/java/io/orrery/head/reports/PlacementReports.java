package io.orrery.head.reports;

import io.orrery.api.Output;
import io.orrery.api.Plan;
import io.orrery.head.output.OutputPump;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.placement.cluster.Placement;
import io.orrery.support.Allotment;
import io.orrery.support.MemoryPolicy;
import io.orrery.support.Plural;
import io.orrery.support.Ranges;
import io.orrery.support.VariableNames;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import io.orrery.wireup.JobMap;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;

/** What users are told of a placement: ORTE's map and binding reports, and a warning for starved threads. */
public final class PlacementReports {
    private static final Variable<Boolean> DISPLAY_MAP = Variable.flag(
                    VariableNames.RMAPS_BASE_DISPLAY_MAP, "Print the job's map before it starts")
            .atLevel(2);
    private static final Variable<Boolean> REPORT_BINDINGS = Variable.flag(
                    VariableNames.HWLOC_BASE_REPORT_BINDINGS, "Print each bound rank's CPUs on standard error")
            .atLevel(2);

    public static final List<Variable<?>> VARIABLES = List.of(DISPLAY_MAP, REPORT_BINDINGS);

    private PlacementReports() {}

    /** Prints those that are asked for. */
    public static void print(Placement plan, int job, Settings settings, OutputPump output) {
        if (settings.get(DISPLAY_MAP)) {
            output.report(Output.Channel.STDOUT, () -> map(plan, job, NodeReports.wantsDetail(settings)));
        }
        if (settings.get(REPORT_BINDINGS)) {
            output.report(Output.Channel.STDERR, () -> bindings(plan));
        }
    }

    private static String map(Placement plan, int job, boolean detailed) {
        // ORTE numbers a job family after the launcher's pid.
        String id = "[" + (ThisProcess.id() & 0xffff) + "," + job + "]";
        var text = new StringBuilder(" Data for JOB " + id + " offset 0 Total slots allocated "
                + plan.nodes().stream().mapToLong(Plan.Node::slots).sum()
                + "\n\n ========================   JOB MAP   ========================\n");
        JobMap map = plan.toJobMap();
        for (int i = 0; i < plan.shares().size(); i++) {
            Plan.Node node = plan.nodes().get(plan.shares().get(i).node());
            text.append("\n Data for node: %s\tNum slots: %d\tMax slots: %d\tNum procs: %d\n"
                    .formatted(node.name(), node.slots(), node.maxSlots(), map.localSize(i)));
            for (int rank : map.ranksOn(i)) {
                CpuSet cpus = plan.cpusOf(rank);
                String bound = cpus.isEmpty() ? "N/A" : describe(node.topology(), cpus, ":");
                text.append(" \tProcess OMPI jobid: %s App: %d Process rank: %d Bound: %s\n"
                        .formatted(
                                id,
                                plan.programOf(rank),
                                rank,
                                bound
                                        + (detailed
                                                ? " Local rank: " + map.localRank(rank) + " CPUs: "
                                                        + (cpus.isEmpty() ? "any" : cpus)
                                                : "")));
            }
        }
        return text + "\n =============================================================\n";
    }

    private static String describe(Allotment allotment) {
        var words = new StringJoiner("; ");
        if (!allotment.gpus().isEmpty()) {
            words.add((allotment.gpus().size() == 1 ? "GPU " : "GPUs ") + String.join(",", allotment.gpus()));
        }
        if (!allotment.memory().equals(MemoryPolicy.INHERITED)) {
            words.add("memory " + allotment.memory());
        }
        return words.toString();
    }

    private static String bindings(Placement plan) {
        var text = new StringBuilder();
        for (int rank = 0; rank < plan.size(); rank++) {
            Plan.Node node = plan.nodes().get(plan.nodeOf(rank));
            if (!plan.gpusOf(rank).isEmpty() || !plan.allotmentOf(rank).memory().equals(MemoryPolicy.INHERITED)) {
                text.append("[%s:%05d] MCW rank %d has %s\n"
                        .formatted(node.name(), ThisProcess.id(), rank, describe(plan.allotmentOf(rank))));
            }
            if (!plan.cpusOf(rank).isEmpty()) {
                text.append("[%s:%05d] MCW rank %d bound to %s\n"
                        .formatted(
                                node.name(),
                                ThisProcess.id(),
                                rank,
                                describe(node.topology(), plan.cpusOf(rank), ": ")));
            }
        }
        return text.toString();
    }

    /** Returns text such as {@code socket 0[core 1[hwt 0-1]]: [../BB][../..]}. */
    private static String describe(Topology machine, CpuSet cpus, String separator) {
        List<CpuSet> sockets = machine.objects(machine.objects(Level.SOCKET).isEmpty() ? Level.BOARD : Level.SOCKET);
        List<CpuSet> cores = machine.objects(machine.objects(Level.CORE).isEmpty() ? Level.HWTHREAD : Level.CORE);
        var words = new StringJoiner(", ");
        var picture = new StringBuilder();
        for (int socket = 0; socket < sockets.size(); socket++) {
            var cells = new StringJoiner("/", "[", "]").setEmptyValue("");
            for (int core = 0; core < cores.size(); core++) {
                if (cores.get(core).intersects(sockets.get(socket))) {
                    var bound = new BitSet();
                    var cell = new StringBuilder();
                    BitSet wanted = cpus.toBitSet();
                    for (int thread : cores.get(core).toBitSet().stream().toArray()) {
                        bound.set(cell.length(), wanted.get(thread));
                        cell.append(wanted.get(thread) ? 'B' : '.');
                    }
                    cells.add(cell);
                    if (!bound.isEmpty()) {
                        words.add("socket " + socket + "[core " + core + "[hwt " + Ranges.format(bound) + "]]");
                    }
                }
            }
            picture.append(cells);
        }
        return words + separator + picture;
    }

    /** Warns, once for each kind, of what will make the job slow. */
    public static void warn(Placement plan, JobSettings job) {
        if (plan.warning().isPresent()) {
            job.settings().warn(plan.warning().get());
        }
        warnOfStarvedThreads(plan, job);
    }

    /** A rank may have fewer CPUs than the OpenMP threads that it will start. */
    private static void warnOfStarvedThreads(Plan plan, JobSettings job) {
        String name = "OMP_NUM_THREADS";
        int[] threads = new int[job.commands().size()];
        boolean threaded = false;
        for (int program = 0; program < threads.length; program++) {
            // It may list a number for each level of nesting.
            String value = job.commands()
                    .get(program)
                    .variables()
                    .getOrDefault(name, job.settings().environment().getOrDefault(name, ""))
                    .split(",", 2)[0]
                    .strip();
            threads[program] = Ranges.isNumber(value, 9) ? Integer.parseInt(value) : 0;
            threaded |= threads[program] > 1;
        }
        for (int rank = 0; threaded && rank < plan.size(); rank++) {
            int wanted = threads[plan.programOf(rank)];
            int cpus = wanted > 1 ? plan.cpusOf(rank).size() : 0;
            if (cpus > 0 && cpus < wanted) {
                job.settings()
                        .warn("rank " + rank + " is bound to " + Plural.of(cpus, "CPU") + " but has "
                                + name + "=" + wanted + ", so its threads will take turns; pass --map-by slot:PE="
                                + wanted + " or --bind-to none");
                return;
            }
        }
    }
}
