package io.orrery.cli.plan;

import com.fasterxml.jackson.core.io.SerializedString;
import io.orrery.api.Plan;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.support.Plural;
import io.orrery.support.Ranges;
import io.orrery.support.Table;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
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

    /** One of the table's columns but the last, which needs no padding. */
    private record Column(String heading, int width, IntFunction<String> cellOfRank) {
        static Column of(String heading, Stream<String> longestCells, IntFunction<String> cellOfRank) {
            return new Column(
                    heading, longestCells.mapToInt(String::length).reduce(heading.length(), Math::max), cellOfRank);
        }

        void append(String cell, StringBuilder text) {
            text.append(cell).append(" ".repeat(width + 2 - cell.length()));
        }
    }

    private PlanListing() {}

    static String summary(Plan plan) {
        long used = IntStream.range(0, plan.size())
                .map(plan::nodeOf)
                .collect(BitSet::new, BitSet::set, BitSet::or)
                .cardinality();
        return Plural.of(plan.size(), "rank") + " on "
                + used
                + (used < plan.nodes().size() ? " of " + plan.nodes().size() : "")
                + (plan.nodes().size() == 1 ? " node: " : " nodes: ")
                + plan.policy();
    }

    /** It prints as it goes, since a {@link Table} of millions of ranks would not fit in memory. */
    static void printTable(Plan plan, List<String> programs, Invocation invocation) {
        List<Column> columns = columnsOf(plan, programs);
        var text = new StringBuilder(summary(plan) + "\n\n");
        columns.forEach(column -> column.append(column.heading(), text));
        text.append("BOUND TO\n");

        var places = new IdentityHashMap<Topology, Map<String, String>>();
        for (int rank = 0; rank < plan.size(); rank++) {
            for (Column column : columns) {
                column.append(column.cellOfRank().apply(rank), text);
            }
            Topology topology = plan.nodes().get(plan.nodeOf(rank)).topology();
            CpuSet cpus = plan.cpusOf(rank);
            String place = places.computeIfAbsent(topology, unseen -> new HashMap<>())
                    .computeIfAbsent(cpus.toString(), unseen -> describe(topology, cpus));
            text.append(place).append('\n');
            if (text.length() > CHUNK_CHARACTERS) {
                invocation.print(text.toString());
                text.setLength(0);
            }
        }
        invocation.print(text.toString());
    }

    private static List<Column> columnsOf(Plan plan, List<String> programs) {
        var columns = new ArrayList<>(List.of(
                Column.of("RANK", Stream.of(Integer.toString(plan.size() - 1)), Integer::toString),
                Column.of(
                        "NODE",
                        plan.nodes().stream().map(Plan.Node::name),
                        rank -> plan.nodes().get(plan.nodeOf(rank)).name()),
                Column.of("PROGRAM", programs.stream(), rank -> programs.get(plan.programOf(rank)))));
        if (IntStream.range(0, plan.size()).anyMatch(rank -> !plan.gpusOf(rank).isEmpty())) {
            columns.add(sparseColumn("GPUS", plan, rank -> String.join(",", plan.gpusOf(rank))));
        }
        if (IntStream.range(0, plan.size())
                .anyMatch(rank -> !plan.memoryOf(rank).isEmpty())) {
            columns.add(sparseColumn("MEMORY", plan, rank -> Ranges.format(plan.memoryOf(rank))));
        }
        return columns;
    }

    /** Returns a column that has a dash in place of each empty cell. */
    private static Column sparseColumn(String heading, Plan plan, IntFunction<String> cellOfRank) {
        return Column.of(heading, IntStream.range(0, plan.size()).mapToObj(cellOfRank), rank -> {
            String cell = cellOfRank.apply(rank);
            return cell.isEmpty() ? "-" : cell;
        });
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
            Json.objects(json, "nodes", plan.nodes(), node -> {
                json.writeStringField("name", node.name());
                json.writeNumberField("slots", node.slots());
            });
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
