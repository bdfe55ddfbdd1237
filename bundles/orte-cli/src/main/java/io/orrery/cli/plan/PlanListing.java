package io.orrery.cli.plan;

import com.fasterxml.jackson.core.io.SerializedString;
import io.orrery.api.Plan;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.support.Ranges;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A plan as text: a table for people, or JSON, whose fields may be added to and are never renamed. */
final class PlanListing {
    private static final int CHUNK_CHARACTERS = 64 * 1024;

    private PlanListing() {}

    static String summary(Plan plan) {
        long used = IntStream.range(0, plan.size())
                .map(plan::nodeOf)
                .collect(BitSet::new, BitSet::set, BitSet::or)
                .cardinality();
        return plan.size()
                + (plan.size() == 1 ? " rank on " : " ranks on ")
                + used
                + (used < plan.nodes().size() ? " of " + plan.nodes().size() : "")
                + (plan.nodes().size() == 1 ? " node: " : " nodes: ")
                + plan.policy();
    }

    static void printTable(Plan plan, List<String> programs, Invocation invocation) {
        int rankWidth =
                Math.max("RANK".length(), Integer.toString(plan.size() - 1).length());
        int nodeWidth = widest("NODE", plan.nodes().stream().map(Plan.Node::name));
        int programWidth = widest("PROGRAM", programs.stream());
        var text = new StringBuilder(summary(plan) + "\n\n");
        cell(cell(cell(text, "RANK", rankWidth), "NODE", nodeWidth), "PROGRAM", programWidth);
        boolean hasGpus = IntStream.range(0, plan.size())
                .anyMatch(rank -> !plan.gpusOf(rank).isEmpty());
        boolean hasMemory = IntStream.range(0, plan.size())
                .anyMatch(rank -> !plan.memoryOf(rank).isEmpty());
        IntFunction<String> gpus = rank -> String.join(",", plan.gpusOf(rank));
        IntFunction<String> memory = rank -> Ranges.format(plan.memoryOf(rank));
        int gpuWidth = hasGpus ? widest("GPUS", IntStream.range(0, plan.size()).mapToObj(gpus)) : 0;
        int memoryWidth =
                hasMemory ? widest("MEMORY", IntStream.range(0, plan.size()).mapToObj(memory)) : 0;
        optionalCell(optionalCell(text, "GPUS", gpuWidth), "MEMORY", memoryWidth)
                .append("BOUND TO\n");
        var places = new IdentityHashMap<Topology, Map<String, String>>();
        for (int rank = 0; rank < plan.size(); rank++) {
            Plan.Node node = plan.nodes().get(plan.nodeOf(rank));
            CpuSet cpus = plan.cpusOf(rank);
            String place = places.computeIfAbsent(node.topology(), machine -> new HashMap<>())
                    .computeIfAbsent(cpus.toString(), unseen -> describe(node.topology(), cpus));
            cell(
                    cell(cell(text, Integer.toString(rank), rankWidth), node.name(), nodeWidth),
                    programs.get(plan.programOf(rank)),
                    programWidth);
            optionalCell(
                            optionalCell(text, hasGpus ? gpus.apply(rank) : "", gpuWidth),
                            hasMemory ? memory.apply(rank) : "",
                            memoryWidth)
                    .append(place)
                    .append('\n');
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

    /** A column of no width is left out. */
    private static StringBuilder optionalCell(StringBuilder text, String content, int width) {
        return width == 0 ? text : cell(text, content.isEmpty() ? "-" : content, width);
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
            // There can be millions, so what repeats is encoded once.
            var encoded = new HashMap<String, SerializedString>();
            SerializedString[] fields = Stream.of("rank", "app", "node", "cpus", "gpus", "memory")
                    .map(SerializedString::new)
                    .toArray(SerializedString[]::new);
            for (int rank = 0; rank < plan.size(); rank++) {
                json.writeStartObject();
                json.writeFieldName(fields[0]);
                json.writeNumber(rank);
                json.writeFieldName(fields[1]);
                json.writeNumber(plan.programOf(rank));
                json.writeFieldName(fields[2]);
                json.writeString(encoded.computeIfAbsent(
                        plan.nodes().get(plan.nodeOf(rank)).name(), SerializedString::new));
                json.writeFieldName(fields[3]);
                if (plan.cpusOf(rank).isEmpty()) {
                    json.writeNull();
                } else {
                    json.writeString(encoded.computeIfAbsent(plan.cpusOf(rank).toString(), SerializedString::new));
                }
                json.writeFieldName(fields[4]);
                json.writeStartArray();
                for (String gpu : plan.gpusOf(rank)) {
                    json.writeString(gpu);
                }
                json.writeEndArray();
                json.writeFieldName(fields[5]);
                BitSet memory = plan.memoryOf(rank);
                json.writeString(memory.isEmpty() ? null : Ranges.format(memory));
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }
}
