package io.orrery.cli.plan;

import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.support.Ranges;
import io.orrery.support.Reasons;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import javax.xml.stream.XMLStreamException;

/** Draws a plan: each node's packages, memory, caches, cores and CPUs, under them the ranks bound there, and under those the devices nearby. */
final class PlanPicture {
    private static final int MAX_NODES = 64;
    private static final int MAX_COLUMNS = 48;
    private static final int MAX_LABEL = 100;
    static final int COLUMN = 26;
    static final int ROW = 20;
    static final int GAP = 2;
    private static final int PAD = 10;
    private static final int PAGE_WIDTH = MAX_COLUMNS * COLUMN + 6 * PAD;
    private static final String FORBIDDEN = "#c9ccd1";
    private static final String FRUGAL = "#dff0d0";
    /** The ranks that have the same colour and binding. */
    private record Group(String colour, CpuSet cpus) {}

    private final Plan plan;
    private final RankColours colours;
    private final List<String> programs;
    private final Drawing drawing = new Drawing();

    PlanPicture(Plan plan, List<String> programs) {
        this.plan = plan;
        colours = new RankColours(plan);
        this.programs = programs;
    }

    void save(Path file) {
        draw();
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            drawing.write(out, PAD);
        } catch (IOException | XMLStreamException e) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE.with(RawText.of(file)),
                    Reasons.of(Objects.requireNonNullElse(e.getCause(), e)),
                    "give --svg a path that you can write to");
        }
    }

    private void draw() {
        var groupsByNode = new TreeMap<Integer, Map<Group, BitSet>>();
        var left = new BitSet();
        int[] ranksSeen = new int[plan.nodes().size()];
        for (int rank = 0; rank < plan.size(); rank++) {
            int node = plan.nodeOf(rank);
            if (groupsByNode.size() < MAX_NODES || groupsByNode.containsKey(node)) {
                groupsByNode
                        .computeIfAbsent(node, first -> new LinkedHashMap<>())
                        .computeIfAbsent(
                                new Group(colours.of(rank, ranksSeen[node]++), plan.cpusOf(rank)),
                                first -> new BitSet())
                        .set(rank);
            } else {
                left.set(node);
            }
        }
        drawing.line(PAD, PAD, true, PlanListing.summary(plan));
        int y = legend(
                PAD + ROW,
                groupsByNode.keySet().stream()
                        .map(node -> plan.nodes().get(node).topology())
                        .toList());
        for (Map.Entry<Integer, Map<Group, BitSet>> node : groupsByNode.entrySet()) {
            y = node(plan.nodes().get(node.getKey()), node.getValue(), y) + PAD;
        }
        if (!left.isEmpty()) {
            drawing.line(PAD, y, true, left.cardinality() + " more nodes are not drawn");
        }
    }

    private int legend(int top, List<Topology> machines) {
        var entries = new ArrayList<Map.Entry<String, String>>();
        for (String colour : colours.ofPrograms(programs.size())) {
            entries.add(Map.entry(colour, "ranks of " + shorten(programs.get(entries.size()))));
        }
        if (machines.stream().anyMatch(machine -> machine.cpuKinds().size() > 1)) {
            entries.add(Map.entry(FRUGAL, "efficiency core"));
        }
        if (machines.stream().anyMatch(machine -> !machine.allowed().equals(machine.all()))) {
            entries.add(Map.entry(FORBIDDEN, "CPU that may not be used"));
        }
        int x = colours.isByRank()
                ? 3 * PAD
                        + drawing.line(
                                PAD, top, false, "A rank's colour is on the cores, GPUs and memory that it holds.")
                : PAD;
        for (Map.Entry<String, String> entry : entries) {
            drawing.box(x, top, ROW, ROW - 6, entry.getKey(), "");
            x += ROW + 2 * PAD + drawing.line(x + ROW + 4, top, false, entry.getValue());
        }
        return top + ROW + 4;
    }

    /** Returns the bottom of the node's frame. */
    private int node(Plan.Node node, Map<Group, BitSet> groups, int top) {
        int mark = drawing.mark();
        var unbound = new BitSet();
        groups.forEach((group, ranks) -> {
            if (group.cpus().isEmpty()) {
                unbound.or(ranks);
            }
        });
        String title = node.name() + ": slots " + node.slots() + ", ranks "
                + groups.values().stream().mapToInt(BitSet::cardinality).sum()
                + (unbound.isEmpty() ? "" : "; not bound: " + shorten(Ranges.format(unbound)));
        int right = 2 * PAD + drawing.line(2 * PAD, top + 6, true, title);
        Topology machine = node.topology();
        var colourOfRank = new TreeMap<Integer, String>();
        groups.forEach((group, ranks) -> ranks.stream().forEach(rank -> colourOfRank.put(rank, group.colour())));
        var devices = new DeviceRows(drawing, plan, machine, colourOfRank);
        List<CpuSet> packages = machine.objects(machine.objects(Level.SOCKET).isEmpty() ? Level.BOARD : Level.SOCKET);
        int x = 2 * PAD;
        int y = top + ROW + 4;
        int bottom = y;
        for (int index = 0; index < packages.size(); index++) {
            for (List<CpuSet> columns : rows(machine, packages.get(index))) {
                String name = machine.objects(Level.SOCKET).isEmpty() ? "" : "package " + index;
                int width = Math.max(columns.size(), 3) * COLUMN + 2 * PAD;
                if (x + width > PAGE_WIDTH) {
                    x = 2 * PAD;
                    y = bottom + PAD;
                }
                bottom = Math.max(bottom, panel(name, machine, columns, groups, devices, x, y, width));
                right = Math.max(right, x + width);
                x += width + PAD;
            }
        }
        bottom = devices.drawUnplaced(2 * PAD, bottom + GAP, right - 2 * PAD);
        drawing.frame(mark, PAD, top, right, bottom + PAD - top, "#f1f3f5");
        return bottom + PAD;
    }

    /** Returns a package's hardware threads, in rows that fit the page. */
    private static List<List<CpuSet>> rows(Topology machine, CpuSet cpus) {
        List<CpuSet> threads = machine.objects(Level.HWTHREAD).stream()
                .filter(cpus::intersects)
                .toList();
        int length = threads.size() <= MAX_COLUMNS || threads.size() % 32 != 0 ? MAX_COLUMNS : 32;
        return IntStream.iterate(0, first -> first < threads.size(), first -> first + length)
                .mapToObj(first -> threads.subList(first, Math.min(threads.size(), first + length)))
                .toList();
    }

    private int panel(
            String name,
            Topology machine,
            List<CpuSet> columns,
            Map<Group, BitSet> groups,
            DeviceRows devices,
            int left,
            int top,
            int width) {
        int mark = drawing.mark();
        drawing.line(left + PAD, top + 4, false, name);
        int y = top + ROW;
        for (Level level :
                List.of(Level.NUMA, Level.L3CACHE, Level.L2CACHE, Level.L1CACHE, Level.CORE, Level.HWTHREAD)) {
            var lanes = new Lanes(columns, left + PAD, y);
            List<CpuSet> objects = machine.objects(level);
            for (int index = 0; index < objects.size(); index++) {
                CpuSet cpus = objects.get(index);
                lanes.draw(cpus, fillOf(level, cpus, machine), labelsOf(level, index, cpus));
            }
            y = lanes.bottom();
        }
        var lanes = new Lanes(columns, left + PAD, y + 4);
        groups.forEach((group, ranks) -> lanes.draw(
                group.cpus(),
                group.colour(),
                (ranks.cardinality() == 1 ? "rank " : "ranks ") + Ranges.format(ranks),
                Ranges.format(ranks)));
        int bottom = devices.drawUnder(columns, left + PAD, lanes.bottom() + GAP) + 4;
        drawing.frame(mark, left, top, width, bottom - top, "white");
        return bottom;
    }

    private static String[] labelsOf(Level level, int index, CpuSet cpus) {
        return switch (level) {
            case HWTHREAD -> new String[] {"CPU " + cpus, cpus.toString()};
            case CORE -> new String[] {"core " + index, "c" + index, "" + index};
            case NUMA -> new String[] {"NUMA " + index, "N" + index};
            default -> new String[] {level.name().substring(0, 2)};
        };
    }

    private static String fillOf(Level level, CpuSet cpus, Topology machine) {
        List<CpuSet> kinds = machine.cpuKinds();
        return switch (level) {
            case HWTHREAD -> machine.allowed().intersects(cpus) ? "white" : FORBIDDEN;
            case CORE -> kinds.size() > 1 && kinds.get(0).intersects(cpus) ? FRUGAL : "#e4e8ee";
            case NUMA -> "#fbe9e4";
            default -> "#faf7ec";
        };
    }

    private static String shorten(String text) {
        return text.length() > MAX_LABEL ? text.substring(0, MAX_LABEL) + "…" : text;
    }

    /** Bars over the columns of their CPUs. One that would overlap another goes in a lane below it. */
    private final class Lanes {
        private final List<CpuSet> columns;
        private final int left;
        private final int top;
        private final List<BitSet> taken = new ArrayList<>();

        Lanes(List<CpuSet> columns, int left, int top) {
            this.columns = columns;
            this.left = left;
            this.top = top;
        }

        void draw(CpuSet cpus, String fill, String... labels) {
            var covered = new BitSet();
            for (int column = 0; column < columns.size(); column++) {
                covered.set(column, columns.get(column).intersects(cpus));
            }
            if (covered.isEmpty()) {
                return;
            }
            int lane = 0;
            while (lane < taken.size() && taken.get(lane).intersects(covered)) {
                lane++;
            }
            if (lane == taken.size()) {
                taken.add(new BitSet());
            }
            taken.get(lane).or(covered);
            for (int first = covered.nextSetBit(0);
                    first >= 0;
                    first = covered.nextSetBit(covered.nextClearBit(first))) {
                drawing.box(
                        left + first * COLUMN,
                        top + lane * ROW,
                        (covered.nextClearBit(first) - first) * COLUMN - GAP,
                        ROW - GAP,
                        fill,
                        labels);
            }
        }

        int bottom() {
            return top + taken.size() * ROW;
        }
    }
}
