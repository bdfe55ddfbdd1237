package io.orrery.ras.slurm;

import io.orrery.base.ProblemException;
import io.orrery.ras.Allocation;
import io.orrery.support.NodeList;
import io.orrery.support.Ranges;
import io.orrery.support.SlurmGroups;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Slurm's node list, and its counts such as {@code 2(x3),1}. */
final class SlurmVariables {
    private static final Pattern REPEATED = Pattern.compile("(.*)\\(x(.*)\\)");
    private static final String STEP_NODES = "SLURM_STEP_NODELIST";
    private static final String TASKS = "SLURM_TASKS_PER_NODE";
    private static final String CPUS = "SLURM_JOB_CPUS_PER_NODE";
    private static final String CPUS_PER_TASK = "SLURM_CPUS_PER_TASK";

    private final Map<String, String> environment;

    /** What the names of this group's variables end in. */
    private final String suffix;

    private SlurmVariables(Map<String, String> environment, String suffix) {
        this.environment = environment;
        this.suffix = suffix;
    }

    /** Returns the nodes of each group. Only a heterogeneous job has several. */
    static List<Allocation> groups(Map<String, String> environment) {
        return SlurmGroups.suffixes(environment).stream()
                .map(suffix -> new SlurmVariables(environment, suffix).read())
                .toList();
    }

    /** Returns the bytes granted on each node for which the variables tell that. */
    static Map<String, Long> memory(Map<String, String> environment) {
        var memory = new HashMap<String, Long>();
        for (String suffix : SlurmGroups.suffixes(environment)) {
            new SlurmVariables(environment, suffix)
                    .readMemory()
                    .forEach((node, bytes) -> memory.merge(node, bytes, Long::sum));
        }
        return memory;
    }

    private Map<String, Long> readMemory() {
        long perNode = mebibytes("SLURM_MEM_PER_NODE");
        long perCpu = mebibytes("SLURM_MEM_PER_CPU");
        var memory = new HashMap<String, Long>();
        if (perNode == 0 && perCpu == 0) {
            return memory;
        }
        List<String> nodes = parse(firstSet("SLURM_JOB_NODELIST", "SLURM_NODELIST"), NodeList::expand);
        List<Integer> cpus = perCpu > 0 && isSet(CPUS) ? parse(CPUS, SlurmVariables::counts) : List.of();
        for (int i = 0; i < nodes.size(); i++) {
            // Slurm sets one of the two, and the other may be left from the job that submitted this one. Taking the
            // larger never refuses a job that fits.
            long granted = Math.max(perNode, cpus.size() == nodes.size() ? perCpu * cpus.get(i) : 0);
            if (granted > 0) {
                memory.put(nodes.get(i), Math.min(granted, Integer.MAX_VALUE) << 20);
            }
        }
        return memory;
    }

    /** Returns 0, which to Slurm means all that the node has, unless the variable is a number. */
    private long mebibytes(String variable) {
        String value = environment.getOrDefault(variable + suffix, "");
        return Ranges.isNumber(value, 9) ? Long.parseLong(value) : 0;
    }

    private Allocation read() {
        String nodesVariable = firstSet("SLURM_JOB_NODELIST", "SLURM_NODELIST");
        List<String> nodes = parse(nodesVariable, NodeList::expand);
        String countsVariable = firstSet(TASKS, CPUS);
        List<Integer> counts = parse(countsVariable, SlurmVariables::counts);
        // Inside a step on fewer nodes than the job has, the counts are the step's.
        if (counts.size() != nodes.size() && isSet(STEP_NODES)) {
            nodes = parse(STEP_NODES, NodeList::expand);
        }
        if (counts.size() != nodes.size()) {
            throw malformed(
                    countsVariable,
                    new IllegalArgumentException("it has counts for " + counts.size() + " nodes, and "
                            + describe(nodesVariable) + " names " + nodes.size()));
        }
        int cpusPerTask = isSet(CPUS_PER_TASK) ? parse(CPUS_PER_TASK, Allocation::parseCount) : 1;
        var slots = new LinkedHashMap<String, Integer>();
        for (int i = 0; i < nodes.size(); i++) {
            slots.merge(
                    nodes.get(i),
                    countsVariable.equals(TASKS) ? counts.get(i) : Math.max(1, counts.get(i) / cpusPerTask),
                    Integer::sum);
        }
        return parse(nodesVariable, text -> new Allocation(slots, cpusPerTask));
    }

    private static List<Integer> counts(String text) {
        var counts = new ArrayList<Integer>();
        for (String item : text.split(",", -1)) {
            Matcher repeated = REPEATED.matcher(item);
            boolean repeats = repeated.matches();
            counts.addAll(Collections.nCopies(
                    repeats ? Allocation.parseCount(repeated.group(2)) : 1,
                    Allocation.parseCount(repeats ? repeated.group(1) : item)));
            if (counts.size() > NodeList.MAX_NODES) {
                throw new IllegalArgumentException("it passes the limit of " + NodeList.MAX_NODES + " nodes");
            }
        }
        return counts;
    }

    private boolean isSet(String variable) {
        return !environment.getOrDefault(variable + suffix, "").isEmpty();
    }

    private String firstSet(String preferred, String other) {
        if (!isSet(preferred) && !isSet(other)) {
            throw Allocation.malformed(
                    "Slurm's variables",
                    new IllegalArgumentException(
                            "a job id is set, but neither " + preferred + suffix + " nor " + other + suffix));
        }
        return isSet(preferred) ? preferred : other;
    }

    private <T> T parse(String variable, Function<String, T> parser) {
        try {
            return parser.apply(environment.getOrDefault(variable + suffix, "").strip());
        } catch (IllegalArgumentException e) {
            throw malformed(variable, e);
        }
    }

    private ProblemException malformed(String variable, IllegalArgumentException reason) {
        return Allocation.malformed(describe(variable), reason);
    }

    private String describe(String variable) {
        return variable + suffix + "=" + environment.get(variable + suffix);
    }
}
