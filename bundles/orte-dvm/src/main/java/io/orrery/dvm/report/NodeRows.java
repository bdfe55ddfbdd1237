package io.orrery.dvm.report;

import io.orrery.api.NodeStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What ran on each node. In a large DVM, neighbouring nodes share a row. */
final class NodeRows {
    /** The limit for the DVM's present nodes. Nodes that only older events name may add half as many rows again. */
    private static final int MAX_ROWS = 64;

    /** More bars than this would be too thin to see, and too many for a browser. */
    static final int MAX_BARS = 3000;

    /** A run's part on one node. */
    record Bar(Run run, String host, int slots) {}

    static final class Row {
        final List<String> hosts = new ArrayList<>();
        final Utilization use = new Utilization();

        /** Above 0 in each column in which a run failed. */
        final TimeSeries failures = new TimeSeries();

        /** Empty once the campaign has too many. */
        final List<Bar> bars = new ArrayList<>();

        /** The slots that its nodes have now. */
        long slots;
    }

    private final List<Row> rows = new ArrayList<>();
    private final Map<String, Row> rowOfHost = new HashMap<>();
    private final int nodesPerRow;
    private long bars;

    NodeRows(List<NodeStatus> nodes) {
        nodesPerRow = Math.max(1, (nodes.size() + MAX_ROWS - 1) / MAX_ROWS);
        for (NodeStatus node : nodes) {
            rowOf(node.name()).slots += node.slots();
        }
    }

    private Row rowOf(String host) {
        return rowOfHost.computeIfAbsent(host, first -> {
            if (rows.isEmpty() || (lastRow().hosts.size() >= nodesPerRow && rows.size() < MAX_ROWS * 3 / 2)) {
                rows.add(new Row());
            }
            lastRow().hosts.add(host);
            return lastRow();
        });
    }

    private Row lastRow() {
        return rows.get(rows.size() - 1);
    }

    void add(Run run, String host, int slots) {
        Row row = rowOf(host);
        row.use.add(run, slots);
        if (run.outcome() == Outcome.FAILED) {
            row.failures.add(run.end() - 1, run.end(), 1);
        }
        if (++bars <= MAX_BARS) {
            row.bars.add(new Bar(run, host, slots));
        } else if (bars == MAX_BARS + 1) {
            rows.forEach(each -> each.bars.clear());
        }
    }

    /** Returns whether each run has been kept, and not only their sums. */
    boolean hasBars() {
        return bars <= MAX_BARS;
    }

    List<Row> rows() {
        return rows;
    }

    long slots() {
        return rows.stream().mapToLong(row -> row.slots).sum();
    }
}
