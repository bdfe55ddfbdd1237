package io.orrery.dvm.report;

import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;

/** The use of slots or GPUs over time, by what became of the runs that held them. */
final class Utilization {
    private final Map<Outcome, TimeSeries> loads = new EnumMap<>(Outcome.class);

    void add(Run run, int amount) {
        if (amount > 0) {
            loads.computeIfAbsent(run.outcome(), first -> new TimeSeries()).add(run.start(), run.end(), amount);
        }
    }

    boolean isEmpty() {
        return loads.isEmpty();
    }

    /** Returns the amount times its duration in microseconds. */
    double area() {
        return loads.values().stream().mapToDouble(TimeSeries::area).sum();
    }

    /** Returns, for each outcome, the upper edge of its layer when they are stacked. The topmost comes first. */
    Map<Outcome, double[]> stacked(long span) {
        var edges = new TreeMap<Outcome, double[]>(Comparator.reverseOrder());
        double[] below = null;
        for (Map.Entry<Outcome, TimeSeries> layer : loads.entrySet()) {
            double[] edge = layer.getValue().means(span);
            for (int column = 0; below != null && column < edge.length; column++) {
                edge[column] += below[column];
            }
            edges.put(layer.getKey(), edge);
            below = edge;
        }
        return edges;
    }

    /** Returns the height of the highest column. */
    double highest(long span) {
        return stacked(span).values().stream()
                .flatMapToDouble(Arrays::stream)
                .max()
                .orElse(0);
    }
}
