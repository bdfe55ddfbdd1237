package io.orrery.cli.plan;

import io.orrery.api.Plan;
import io.orrery.support.Ranges;
import io.orrery.support.gpu.VisibleGpus;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Draws a node's GPUs, memory and network cards, each marked with the colours of the ranks that hold it. */
final class DeviceRows {
    /**
     * One device.
     *
     * @param holders their colours, by rank
     */
    private record Item(String label, CpuSet near, String fill, SortedMap<Integer, String> holders) {}

    private static final int LEAST_WIDTH = 52;

    private final Drawing drawing;
    /** GPUs, then memory, then cards. */
    private final List<List<Item>> rows = new ArrayList<>();

    /** @param colours of the node's ranks */
    DeviceRows(Drawing drawing, Plan plan, Topology machine, SortedMap<Integer, String> colours) {
        this.drawing = drawing;
        boolean byTile = colours.keySet().stream()
                .flatMap(rank -> plan.gpusOf(rank).stream())
                .anyMatch(name -> name.matches("\\d+\\.\\d+"));
        List<Device> cards = machine.devices(Device.Kind.GPU);
        rows.add((byTile ? VisibleGpus.tilesOf(cards, false) : cards)
                .stream()
                        .map(gpu -> new Item(
                                "GPU " + gpu.name(),
                                gpu.near(),
                                "#eef3e6",
                                holders(
                                        colours,
                                        rank -> plan.gpusOf(rank).stream()
                                                .anyMatch(name -> name.equals(gpu.name())
                                                        || gpu.name().startsWith(name + ".")))))
                        .toList());
        boolean showsMemory = !cards.isEmpty()
                || colours.keySet().stream()
                        .anyMatch(rank -> !plan.memoryOf(rank).isEmpty());
        rows.add(machine.memoryNodes().entrySet().stream()
                .filter(node -> showsMemory)
                .map(node -> new Item(
                        "memory " + node.getKey(),
                        node.getValue(),
                        "#fbe9e4",
                        holders(colours, rank -> plan.memoryOf(rank).get(node.getKey()))))
                .toList());
        rows.add(machine.devices(Device.Kind.NETWORK_CARD).stream()
                .map(card -> new Item(card.name(), card.near(), "#e6eef6", new TreeMap<>()))
                .toList());
    }

    private static SortedMap<Integer, String> holders(SortedMap<Integer, String> colours, IntPredicate holds) {
        var holders = new TreeMap<>(colours);
        holders.keySet().removeIf(rank -> !holds.test(rank));
        return holders;
    }

    /** Draws those that are near some of the columns, under those. Returns the bottom. */
    int drawUnder(List<CpuSet> columns, int left, int top) {
        int y = top;
        for (List<Item> row : rows) {
            var bySpan = new LinkedHashMap<BitSet, List<Item>>();
            for (Item item : row) {
                var span = new BitSet();
                IntStream.range(0, columns.size())
                        .filter(column -> columns.get(column).intersects(item.near()))
                        .forEach(span::set);
                if (!span.isEmpty()) {
                    bySpan.computeIfAbsent(span, first -> new ArrayList<>()).add(item);
                }
            }
            var taken = new BitSet();
            int bottom = y;
            for (Map.Entry<BitSet, List<Item>> span : bySpan.entrySet()) {
                if (taken.intersects(span.getKey())) {
                    y = bottom;
                    taken.clear();
                }
                taken.or(span.getKey());
                int first = span.getKey().nextSetBit(0);
                bottom = Math.max(
                        bottom,
                        drawSideBySide(
                                span.getValue(),
                                left + first * PlanPicture.COLUMN,
                                y,
                                (span.getKey().length() - first) * PlanPicture.COLUMN));
            }
            y = bottom;
        }
        return y;
    }

    /** Draws those that are near no CPU, or whose place is not known. Returns the bottom. */
    int drawUnplaced(int left, int top, int width) {
        return drawSideBySide(
                rows.stream()
                        .flatMap(List::stream)
                        .filter(item -> item.near().isEmpty())
                        .toList(),
                left,
                top,
                width);
    }

    private int drawSideBySide(List<Item> items, int left, int top, int width) {
        int perLine = Math.max(1, Math.min(items.size(), width / LEAST_WIDTH));
        for (int index = 0; index < items.size(); index++) {
            draw(
                    items.get(index),
                    left + index % perLine * (width / perLine),
                    top + index / perLine * PlanPicture.ROW,
                    width / perLine - PlanPicture.GAP);
        }
        return top + (items.size() + perLine - 1) / perLine * PlanPicture.ROW;
    }

    private void draw(Item item, int x, int y, int width) {
        var ranks = new BitSet();
        item.holders().keySet().forEach(ranks::set);
        List<String> stripes = item.holders().isEmpty()
                ? List.of(item.fill())
                : item.holders().values().stream().distinct().toList();
        String[] words = item.label().split(" ", 2);
        drawing.stripedBox(
                x,
                y,
                width,
                PlanPicture.ROW - PlanPicture.GAP,
                stripes,
                item.label() + (ranks.isEmpty() ? "" : ": " + Ranges.ofRanks(ranks)),
                item.label(),
                words[words.length - 1]);
    }
}
