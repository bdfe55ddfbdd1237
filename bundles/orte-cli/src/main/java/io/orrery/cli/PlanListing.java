package io.orrery.cli;

import java.util.BitSet;
import io.orrery.topo.CpuSet;
import java.util.HashMap;
import java.util.stream.IntStream;
import io.orrery.command.Invocation;
import io.orrery.topo.Level;
import java.util.List;
import java.util.Map;
import io.orrery.api.Plan;
import io.orrery.support.Ranges;
import java.util.stream.Stream;
import java.util.StringJoiner;
import io.orrery.topo.Topology;

/** A plan as text: a table for people, or JSON, whose fields may be added to and are never renamed. */
final class PlanListing {
    private static final int CHUNK_CHARACTERS = 64 * 1024;

    private PlanListing() {}

    static String summary(Plan plan) {
        long used = IntStream.range(0, plan.size()).map(plan::nodeOf).collect(BitSet::new, BitSet::set, BitSet::or).cardinality();
        return plan.size() + (plan.size() == 1 ? " rank on " : " ranks on ") + used + (used < plan.nodes().size() ? " of " + plan.nodes().size() : "") + (plan.nodes().size() == 1 ? " node: " : " nodes: ") + plan.policy();
    }

    static void printTable(Plan plan, List<String> programs, Invocation invocation) {
        int rankWidth = Math.max("RANK".length(), Integer.toString(plan.size() - 1).length());
        int nodeWidth = widest("NODE", plan.nodes().stream().map(Plan.Node::name));
        int programWidth = widest("PROGRAM", programs.stream());
        var text = new StringBuilder(summary(plan) + "\n\n");
        cell(cell(cell(text, "RANK", rankWidth), "NODE", nodeWidth), "PROGRAM", programWidth).append("BOUND TO\n");
        var places = new HashMap<Topology, Map<CpuSet, String>>();
        for (int rank = 0; rank < plan.size(); rank++) {
            Plan.Node node = plan.nodes().get(plan.nodeOf(rank));
            String place = places.computeIfAbsent(node.topology(), machine -> new HashMap<>()).computeIfAbsent(plan.cpusOf(rank), cpus -> describe(node.topology(), cpus));
            cell(cell(cell(text, Integer.toString(rank), rankWidth), node.name(), nodeWidth), programs.get(plan.programOf(rank)), programWidth).append(place).append('\n');
            if (text.length() > CHUNK_CHARACTERS) {
                invocation.print(text.toString());
                text.setLength(0);
            }
        }
        invocation.print(text.toString());
    }

    private static int widest(String heading, Stream<String> cells) {
        return cells.mapToInt(String::length).reduce(heading.length(), Math::max);
    }

    private static StringBuilder cell(StringBuilder text, String content, int width) {
        return text.append(content).append(" ".repeat(width + 2 - content.length()));
    }

    private static String describe(Topology machine, CpuSet cpus) {
        var text = new StringJoiner(", ", "", " (CPUs " + cpus + ")").setEmptyValue("CPUs " + cpus);
        for (Level level : List.of(Level.SOCKET, Level.NUMA, Level.CORE)) {
            if (!machine.objects(level).isEmpty()) {
                text.add(level.keyword() + " " + Ranges.format(machine.indexesOf(level, cpus)));
            }
        }
        return cpus.isEmpty() ? "nothing" : text.toString();
    }

    static void printJson(Plan plan, Invocation invocation) {
        Json.print(invocation, json -> {
            json.writeArrayFieldStart("nodes");
            for (Plan.Node node : plan.nodes()) {
                json.writeStartObject();
                json.writeStringField("name", node.name());
                json.writeNumberField("slots", node.slots());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeArrayFieldStart("ranks");
            for (int rank = 0; rank < plan.size(); rank++) {
                json.writeStartObject();
                json.writeNumberField("rank", rank);
                json.writeNumberField("app", plan.programOf(rank));
                json.writeStringField("node", plan.nodes().get(plan.nodeOf(rank)).name());
                json.writeStringField("cpus", plan.cpusOf(rank).isEmpty() ? null : plan.cpusOf(rank).toString());
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }
}
