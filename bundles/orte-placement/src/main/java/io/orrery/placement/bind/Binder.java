package io.orrery.placement.bind;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.placement.cluster.Layout;
import io.orrery.placement.map.Ledger;
import io.orrery.placement.policy.Binding;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.placement.policy.Ranking;
import io.orrery.support.Plural;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Settles the defaults of mapping and binding, and binds every process of a job. */
public final class Binder {
    /** Up to so many ranks are taken for a latency test, and go on neighbouring cores. */
    private static final int FEW_RANKS = 2;

    /** Of each process, in the order of mapping. */
    public final int[] homeCpus;

    public final CpuSet[] bindings;

    private final Ledger ledger;
    private final Policy policy;
    private final List<int[]> nodesByProgram;
    /** By node. Like nodes share one, and one without ranks has none. */
    private final @Nullable NodeBinder[] nodeBinders;

    private Mapping mapping;
    private String boundTo = "none";

    public Binder(Ledger ledger, Policy policy, List<int[]> nodesByProgram, int size) {
        this.ledger = ledger;
        this.policy = policy;
        this.nodesByProgram = nodesByProgram;
        nodeBinders = new NodeBinder[ledger.cluster.nodes().size()];
        homeCpus = new int[size];
        bindings = new CpuSet[size];
        mapping = policy.mapping();
    }

    public void bind() {
        Binding asked = policy.binding();
        Level askedLevel = asked.level().orElse(null);
        boolean hasPe = mapping.cpusPerRank() > 0;
        if (hasPe && askedLevel != null && askedLevel != Level.CORE && askedLevel != Level.HWTHREAD) {
            throw new ProblemException(
                    Headline.CONFLICT.with("PE=" + mapping.cpusPerRank(), "--bind-to " + asked),
                    "PE binds each rank to that many CPUs",
                    "leave --bind-to out, or bind to core");
        }
        boolean supported = askedLevel == null || !asked.ifSupported() || allHave(askedLevel);
        // Without PE, only the default binding spans a task of several CPUs.
        int width = hasPe || !asked.isGiven() ? ledger.largestCost() : 1;
        boolean defaultMapping = mapping.kind() == Mapping.Kind.DEFAULT;
        Level wide = allHave(Level.NUMA) ? Level.NUMA : allHave(Level.SOCKET) ? Level.SOCKET : Level.BOARD;
        Level narrow = policy.hwthreadsAreCpus() ? Level.HWTHREAD : Level.CORE;
        boolean few = bindings.length <= FEW_RANKS;
        Level target = hasPe || width > 1 || !supported
                ? null
                : askedLevel != null
                        ? askedLevel
                        : mapping.level() != Level.BOARD ? mapping.level() : few ? narrow : wide;
        if (defaultMapping) {
            mapping = mapping.defaultingTo(!few ? wide : width == 1 ? narrow : Level.BOARD);
        }
        int overloaded = bindAll(target, width, hasPe && !defaultMapping);
        if (overloaded >= 0 && (defaultMapping || (width > 1 && !hasPe)) && fitsNodes(width)) {
            // The objects leave CPUs out, or claims of this width do not divide them.
            mapping = mapping.defaultingTo(Level.BOARD);
            overloaded = bindAll(target, width, hasPe);
        }

        boolean insisted = askedLevel != null ? supported : hasPe && !asked.isGiven() && !ledger.isOversubscribed();
        boolean byDefault = !asked.isGiven() && !ledger.isOversubscribed() && overloaded < 0 && target != Level.BOARD;
        if (insisted && overloaded >= 0 && !asked.overloadAllowed()) {
            throw overload(overloaded, target, width);
        }
        if (insisted || byDefault) {
            boundTo = target != null ? target.keyword() : Plural.of(width, "CPU");
        } else {
            Arrays.fill(bindings, CpuSet.EMPTY);
            Arrays.fill(nodeBinders, null);
        }
    }

    /** Returns a node on which CPUs ran out, or -1. */
    private int bindAll(@Nullable Level target, int width, boolean objectsMustFit) {
        Arrays.fill(nodeBinders, null);
        var known = new HashMap<List<Object>, NodeBinder>();
        int[][] counts = ranksByProgramAndNode();
        int[] boundOnNode = new int[nodeBinders.length];
        int process = 0;
        for (int[] nodes : nodesByProgram) {
            for (int node : nodes) {
                NodeBinder nodeBinder = nodeBinders[node];
                if (nodeBinder == null) {
                    var rule = new NodeBinder.Rule(mapping.level(), mapping.perObject(), target, widthOn(node, width));
                    var ranks = new ArrayList<Integer>();
                    for (int[] ofProgram : counts) {
                        ranks.add(ofProgram[node]);
                    }
                    // All that differs between nodes. It is no record, whose first hashing would slow a cold start.
                    List<Object> situation = List.of(ledger.layout(node), rule.width(), ledger.busyCpus(node), ranks);
                    nodeBinder = known.computeIfAbsent(situation, first -> bindNode(node, rule, ranks, objectsMustFit));
                    nodeBinders[node] = nodeBinder;
                }
                homeCpus[process] = nodeBinder.homeCpus[boundOnNode[node]];
                bindings[process++] = nodeBinder.bindings[boundOnNode[node]++];
            }
        }
        for (int node = 0; node < nodeBinders.length; node++) {
            NodeBinder nodeBinder = nodeBinders[node];
            if (nodeBinder != null && nodeBinder.isOverloaded()) {
                return node;
            }
        }
        return -1;
    }

    private int[][] ranksByProgramAndNode() {
        int[][] counts = new int[nodesByProgram.size()][nodeBinders.length];
        for (int program = 0; program < counts.length; program++) {
            for (int node : nodesByProgram.get(program)) {
                counts[program][node]++;
            }
        }
        return counts;
    }

    /** In a heterogeneous allocation, some nodes' tasks are narrower than the widest. */
    private int widthOn(int node, int widest) {
        return Math.min(widest, ledger.cost(node));
    }

    private NodeBinder bindNode(int node, NodeBinder.Rule rule, List<Integer> ranksByProgram, boolean objectsMustFit) {
        int largest = 0;
        for (int[] cpus : ledger.tier(node, rule.mapped(), "--map-by").cpusOf) {
            largest = Math.max(largest, cpus.length);
        }
        if (objectsMustFit && largest < rule.width()) {
            String name = ledger.node(node).name();
            throw new ProblemException(
                    Headline.TOO_FEW_CPUS.with(rule.width()),
                    (rule.mapped() == Level.BOARD ? name : "a " + rule.mapped().keyword() + " of " + name)
                            + " has at most " + largest,
                    rule.mapped() == Level.BOARD
                            ? "lower PE, or pass --use-hwthread-cpus"
                            : "map by a larger object, as in --map-by slot:PE=" + rule.width());
        }
        if (rule.target() != null) {
            ledger.tier(node, rule.target(), "--bind-to");
        }
        return new NodeBinder(ledger.layout(node), rule, ledger.busyCpus(node), ranksByProgram);
    }

    private boolean fitsNodes(int width) {
        return IntStream.range(0, nodeBinders.length)
                .filter(node -> ledger.ranksOn(node) > 0)
                .allMatch(node -> (long) ledger.ranksOn(node) * widthOn(node, width)
                        <= ledger.layout(node).cpus.size());
    }

    private boolean allHave(Level level) {
        for (int node = 0; node < ledger.cluster.nodes().size(); node++) {
            if (ledger.ranksOn(node) > 0 && ledger.layout(node).tier(level).size() == 0) {
                return false;
            }
        }
        return true;
    }

    private ProblemException overload(int node, @Nullable Level target, int width) {
        Layout layout = ledger.layout(node);
        long needed = (long) ledger.ranksOn(node) * width;
        String cpus = layout.cpus.size() + " " + layout.cpuLevel.keyword() + "s";
        String cause = needed > layout.cpus.size()
                ? "they need " + needed + " CPUs, and it has " + cpus
                : "mapping by " + mapping.describe() + " puts more on some "
                        + mapping.level().keyword() + " than it has free CPUs for";
        boolean threadsWouldHelp = ledger.node(node).topology().allowed().size() > layout.cpus.size();
        return new ProblemException(
                Headline.CANNOT_BIND.with(
                        ledger.ranksOn(node) + " ranks on " + ledger.node(node).name() + " to "
                                + (target == null ? width + " CPUs each" : target.keyword())),
                cause,
                "run fewer, or pass " + (needed > layout.cpus.size() ? "" : "--map-by slot, ")
                        + (threadsWouldHelp ? "--use-hwthread-cpus, " : "") + "--bind-to "
                        + (target == null ? layout.cpuLevel : target).keyword()
                        + ":overload-allowed or --bind-to none");
    }

    public CpuSet claimedOn(int node) {
        NodeBinder nodeBinder = nodeBinders[node];
        return nodeBinder == null ? CpuSet.EMPTY : nodeBinder.claimedCpus();
    }

    public String describe(Ranking ranking) {
        return "mapped by " + mapping.describe() + ", ranked by " + ranking + ", bound to " + boundTo;
    }
}
