package io.orrery.dvm.report;

import java.util.Arrays;

/**
 * How much of something was in use over time, in constant memory. Time is cut into equal columns, whose width doubles
 * whenever it outgrows them. Times are microseconds from 0.
 */
final class TimeSeries {
    private static final int MAX_COLUMNS = 1024;

    /** For each column, the amount times its duration. */
    private final double[] areas = new double[MAX_COLUMNS];

    private long width = 1;

    /** Returns the width of the columns that show this much time. */
    static long columnWidth(long span) {
        long width = 1;
        while (width * MAX_COLUMNS < span) {
            width *= 2;
        }
        return width;
    }

    void add(long start, long end, double amount) {
        widenFor(end);
        for (long from = start; from < end; ) {
            int column = (int) (from / width);
            long to = Math.min(end, (column + 1) * width);
            areas[column] += amount * (to - from);
            from = to;
        }
    }

    /** Returns the mean amount in each column, up to {@code span}. That is no earlier than the last end. */
    double[] means(long span) {
        widenFor(span);
        var means = new double[(int) ((span + width - 1) / width)];
        Arrays.setAll(means, column -> areas[column] / Math.min(width, span - column * width));
        return means;
    }

    double area() {
        return Arrays.stream(areas).sum();
    }

    private void widenFor(long time) {
        for (; width * MAX_COLUMNS < time; width *= 2) {
            for (int column = 0; column < MAX_COLUMNS / 2; column++) {
                areas[column] = areas[2 * column] + areas[2 * column + 1];
            }
            Arrays.fill(areas, MAX_COLUMNS / 2, MAX_COLUMNS, 0);
        }
    }
}
