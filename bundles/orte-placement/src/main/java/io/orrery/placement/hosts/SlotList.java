package io.orrery.placement.hosts;

import io.orrery.support.Ranges;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;

/** The CPUs of a line of a rankfile. Indexes are logical, among the CPUs that may be used. */
public final class SlotList {
    private static final int MAX_INDEX = 65_535;

    /**
     * Some CPUs, of the node or of each of some sockets.
     *
     * @param sockets empty for the node
     * @param cpus empty for all
     */
    public record Part(String text, BitSet sockets, BitSet cpus) {}

    private SlotList() {}

    /** @throws IllegalArgumentException if it is malformed */
    static List<Part> parse(String list) {
        var parts = new ArrayList<Part>();
        for (String group : list.replace(" ", "").toLowerCase(Locale.ROOT).split(";", -1)) {
            // A socket holds for the items after it, up to the next: 0:1,3,1:0-2.
            var sockets = new BitSet();
            for (String item : group.split(",", -1)) {
                String[] halves = item.split(":", 2);
                boolean wholeSocket = halves.length == 1 && item.startsWith("s");
                if (halves.length > 1 || wholeSocket) {
                    sockets = indexes(halves[0], "s", list);
                }
                String cpus = wholeSocket ? "*" : halves[halves.length - 1];
                parts.add(new Part(list, sockets, cpus.equals("*") ? new BitSet() : indexes(cpus, "c", list)));
            }
        }
        return parts;
    }

    private static BitSet indexes(String word, String letter, String list) {
        String range = word.startsWith(letter) ? word.substring(1) : word;
        if (!range.matches("\\d+(-\\d+)?")) {
            throw new IllegalArgumentException("'" + word + "' in slot=" + list + " is not an index or a range");
        }
        return Ranges.parse(range, MAX_INDEX);
    }

    /** @throws IllegalArgumentException if the machine lacks one of them */
    public static CpuSet resolve(List<Part> parts, Topology machine, Level cpuLevel) {
        CpuSet result = CpuSet.EMPTY;
        List<CpuSet> cpus = machine.allowedObjects(cpuLevel);
        for (Part part : parts) {
            for (CpuSet container :
                    pick(part.sockets(), machine.allowedObjects(Level.SOCKET), "socket", machine.allowed(), part)) {
                for (CpuSet cpu : pick(
                        part.cpus(),
                        cpus.stream().filter(container::intersects).toList(),
                        cpuLevel.keyword(),
                        container,
                        part)) {
                    result = result.union(cpu);
                }
            }
        }
        if (result.isEmpty() && !parts.isEmpty()) {
            throw new IllegalArgumentException("slot=" + parts.get(0).text() + " has no CPU");
        }
        return result;
    }

    private static List<CpuSet> pick(BitSet indexes, List<CpuSet> objects, String kind, CpuSet whole, Part part) {
        if (indexes.length() > objects.size()) {
            throw new IllegalArgumentException("slot=" + part.text() + " asks for " + kind + " "
                    + (indexes.length() - 1) + ", and there are " + objects.size() + ", numbered from 0");
        }
        return indexes.isEmpty()
                ? List.of(whole)
                : indexes.stream().mapToObj(objects::get).toList();
    }
}
