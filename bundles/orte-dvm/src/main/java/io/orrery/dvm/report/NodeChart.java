package io.orrery.dvm.report;

import io.orrery.support.NodeList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import javax.xml.stream.XMLStreamException;

/** Jobs over time, with a row for each node: a bar for each run, or in a large campaign their sums. */
final class NodeChart {
    /** Above each row, for the marks of failures. */
    private static final int GAP = 10;

    private static final int MIN_ROW_HEIGHT = 18;
    private static final int MAX_ROW_HEIGHT = 192;
    private static final int SLOT_HEIGHT = 20;
    private static final int ROOM_FOR_ALL_ROWS = 640;
    private static final int MAX_NAME_CHARACTERS = 19;
    private static final double LABEL_CHARACTER_WIDTH = 6.7;
    private static final int LABEL_HEIGHT = 12;

    /** @param lanes the slots of its row that it is drawn in. They say nothing of its CPUs. */
    private record Placed(NodeRows.Bar bar, BitSet lanes) {}

    private final Markup page;
    private final Summary summary;
    private final int rowHeight;

    NodeChart(Markup page, Summary summary) {
        this.page = page;
        this.summary = summary;
        List<NodeRows.Row> rows = summary.nodes().rows();
        long slots = rows.stream().mapToLong(row -> row.slots).max().orElse(1);
        long wanted = Math.min(Math.max(2, slots) * SLOT_HEIGHT, ROOM_FOR_ALL_ROWS / Math.max(1, rows.size()));
        rowHeight = (int) Math.max(MIN_ROW_HEIGHT, Math.min(MAX_ROW_HEIGHT, wanted));
    }

    void write() throws XMLStreamException {
        List<NodeRows.Row> rows = summary.nodes().rows();
        var chart = new Chart(page, summary, "nodes", "Jobs over time, by node", rows.size() * (GAP + rowHeight));
        int top = GAP;
        for (NodeRows.Row row : rows) {
            chart.band(top, rowHeight);
            writeName(row, top);
            if (summary.nodes().hasBars()) {
                writeBars(chart, row, top);
            } else {
                chart.area(row.use, Math.max((double) row.slots, row.use.highest(summary.span())), top, rowHeight);
            }
            chart.marks(row.failures, top - 1);
            top += GAP + rowHeight;
        }
        chart.finish();
    }

    private void writeName(NodeRows.Row row, int top) throws XMLStreamException {
        String others = row.hosts.size() == 1 ? "" : " +" + (row.hosts.size() - 1);
        page.open("text", "class", "node", "x", Chart.LEFT - 8, "y", top + rowHeight / 2 + 4, "text-anchor", "end")
                .text(Formats.cut(row.hosts.get(0), MAX_NAME_CHARACTERS - others.length()) + others)
                .leaf("title", NodeList.abridge(row.hosts) + ": " + Formats.count(row.slots, "slot"))
                .close();
    }

    private void writeBars(Chart chart, NodeRows.Row row, int top) throws XMLStreamException {
        List<Placed> bars = place(row.bars);
        int lanes = bars.stream().mapToInt(bar -> bar.lanes().length()).max().orElse(1);
        double laneHeight = (double) rowHeight / Math.max(lanes, row.slots);
        // A bar is at least a pixel wide, so neighbours may overlap. Then a failure is on top.
        bars.sort(Comparator.comparing(placed -> placed.bar().run().outcome()));
        for (Placed bar : bars) {
            writeBar(chart, bar, top + rowHeight, laneHeight);
        }
    }

    /** Gives each bar the lowest lanes that are free at its start. */
    private static List<Placed> place(List<NodeRows.Bar> bars) {
        var placed = new ArrayList<Placed>();
        var running = new PriorityQueue<Placed>(
                Comparator.comparingLong(each -> each.bar().run().end()));
        var busy = new BitSet();
        for (NodeRows.Bar bar : bars.stream()
                .sorted(Comparator.comparingLong(each -> each.run().start()))
                .toList()) {
            while (!running.isEmpty()
                    && running.element().bar().run().end() <= bar.run().start()) {
                busy.andNot(running.remove().lanes());
            }
            var lanes = new BitSet();
            for (int i = 0, lane = -1; i < Math.max(1, bar.slots()); i++) {
                lane = busy.nextClearBit(lane + 1);
                lanes.set(lane);
            }
            busy.or(lanes);
            var next = new Placed(bar, lanes);
            placed.add(next);
            running.add(next);
        }
        return placed;
    }

    private void writeBar(Chart chart, Placed placed, int bottom, double laneHeight) throws XMLStreamException {
        Run run = placed.bar().run();
        BitSet lanes = placed.lanes();
        double left = chart.x(run.start());
        double width = Math.max(1, chart.x(run.end()) - left);
        var path = new StringBuilder();
        for (int from = lanes.nextSetBit(0); from >= 0; from = lanes.nextSetBit(lanes.nextClearBit(from))) {
            path.append("M%s %sh%sv-%sh-%3$sz"
                    .formatted(
                            Markup.number(left),
                            Markup.number(bottom - from * laneHeight),
                            Markup.number(width),
                            Markup.number(Math.max(0.5, (lanes.nextClearBit(from) - from) * laneHeight))));
        }
        boolean thin = width < 3 || lanes.cardinality() * laneHeight < 3;
        page.open("g", "class", "bar " + run.outcome().style() + (thin ? " thin" : ""))
                .leaf("title", describe(placed.bar()))
                .empty("path", "d", path);
        int first = lanes.nextSetBit(0);
        double height = (lanes.nextClearBit(first) - first) * laneHeight;
        int characters = (int) ((width - 6) / LABEL_CHARACTER_WIDTH);
        if (height >= LABEL_HEIGHT && characters >= run.job().length()) {
            // The inner picture clips a label whose characters are wider than they were taken to be.
            page.open("svg", "x", left, "y", bottom - first * laneHeight - height, "width", width, "height", height)
                    .leaf(
                            "text",
                            characters < run.job().length() + 4
                                    ? run.job()
                                    : Formats.cut(run.job() + " " + run.title(), characters),
                            "class",
                            "label",
                            "x",
                            3,
                            "y",
                            height / 2 + 4)
                    .close();
        }
        page.close();
    }

    private static String describe(NodeRows.Bar bar) {
        Run run = bar.run();
        return "job %s: %s\n%s on %s, for %s from %s\n%s"
                .formatted(
                        run.job(),
                        run.title(),
                        Formats.count(bar.slots(), "slot"),
                        bar.host(),
                        Formats.duration(run.end() - run.start()),
                        Formats.duration(run.start()),
                        run.ending());
    }
}
