package io.orrery.dvm.report;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.xml.stream.XMLStreamException;

/** One SVG picture with time from left to right. All charts of a page have the same axis. */
final class Chart {
    static final int LEFT = 140;
    private static final int PLOT_WIDTH = 1024;
    private static final int RIGHT = 36;
    private static final int AXIS_HEIGHT = 22;
    private static final int MAX_TICKS = 10;

    /** Round steps, in seconds. */
    private static final List<Double> STEPS = List.of(
            0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0,
            30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0, 10_800.0, 21_600.0, 43_200.0);

    private final Markup page;
    private final Summary summary;
    private final int height;

    /** Begins the picture, with the lines of its axis. */
    Chart(Markup page, Summary summary, String id, String description, int height) throws XMLStreamException {
        this.page = page;
        this.summary = summary;
        this.height = height;
        String box = "0 0 " + (LEFT + PLOT_WIDTH + RIGHT) + " " + (height + AXIS_HEIGHT);
        page.open("figure")
                .open("svg", "id", id, "class", "chart", "viewBox", box, "role", "img", "aria-label", description);
        long step = step(summary.span());
        for (long time = 0; time <= summary.span(); time += step) {
            page.empty("line", "x1", x(time), "x2", x(time), "y1", 0, "y2", height + 4);
            page.leaf("text", Formats.duration(time), "x", x(time), "y", height + 17, "text-anchor", "middle");
        }
    }

    private static long step(long span) {
        long day = TimeUnit.DAYS.toMicros(1);
        return STEPS.stream()
                .map(seconds -> Math.round(seconds * 1e6))
                .filter(step -> step * MAX_TICKS >= span)
                .findFirst()
                .orElse((span / MAX_TICKS / day + 1) * day);
    }

    double x(long time) {
        return LEFT + (double) PLOT_WIDTH * time / summary.span();
    }

    void band(int top, int bandHeight) throws XMLStreamException {
        page.empty("rect", "x", LEFT, "y", top, "width", PLOT_WIDTH, "height", bandHeight);
    }

    /** Draws a level across the chart, with its value on the left. */
    void level(double y, String label, String style) throws XMLStreamException {
        page.empty("line", "class", style, "x1", LEFT, "x2", LEFT + PLOT_WIDTH, "y1", y, "y2", y);
        page.leaf("text", label, "x", LEFT - 8, "y", y + 4, "text-anchor", "end");
    }

    /** Draws the layers of a use, scaled so that {@code full} fills the height. What is not 0 gets at least a pixel. */
    void area(Utilization use, double full, int top, int areaHeight) throws XMLStreamException {
        long span = summary.span();
        String box = "0 0 " + (double) span / TimeSeries.columnWidth(span) + " " + areaHeight;
        page.open(
                "svg",
                "x",
                LEFT,
                "y",
                top,
                "width",
                PLOT_WIDTH,
                "height",
                areaHeight,
                "viewBox",
                box,
                "preserveAspectRatio",
                "none");
        for (Map.Entry<Outcome, double[]> layer : use.stacked(span).entrySet()) {
            long[] pixels = Arrays.stream(layer.getValue())
                    .mapToLong(amount -> amount > 0 ? Math.max(1, Math.round(amount / full * areaHeight)) : 0)
                    .toArray();
            page.empty("path", "class", layer.getKey().style(), "d", outline(pixels, areaHeight));
        }
        page.close();
    }

    private static String outline(long[] heights, int bottom) {
        var path = new StringBuilder("M0 ").append(bottom);
        long level = 0;
        for (int from = 0, to = 0; from < heights.length; from = to) {
            while (to < heights.length && heights[to] == heights[from]) {
                to++;
            }
            path.append('v').append(level - heights[from]).append('h').append(to - from);
            level = heights[from];
        }
        return path.append('v').append(level).append('z').toString();
    }

    /** Draws a triangle that points down to {@code bottom} wherever something has happened, however brief. */
    void marks(TimeSeries events, int bottom) throws XMLStreamException {
        long span = summary.span();
        long width = TimeSeries.columnWidth(span);
        double[] columns = events.means(span);
        var path = new StringBuilder();
        long last = 0;
        for (int column = 0; column < columns.length; column++) {
            long tip = Math.round(x(Math.min(span, column * width + width / 2)));
            // No triangle is drawn over the one before it.
            if (columns[column] > 0 && tip > last + 3) {
                path.append('M').append(tip).append(' ').append(bottom).append("l-4-7h8z");
                last = tip;
            }
        }
        if (!path.isEmpty()) {
            page.empty("path", "class", "mark", "d", path);
        }
    }

    /** Ends the picture, with a line at each restart of the DVM. */
    void finish() throws XMLStreamException {
        for (long restart : summary.restarts()) {
            page.empty("line", "class", "restart", "x1", x(restart), "x2", x(restart), "y1", 0, "y2", height);
        }
        page.close().close();
    }
}
