package io.orrery.placement.cluster;

import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** The CPUs of a machine that a job may use, and the objects that they form, as arrays. Like nodes share one. */
public final class Layout {
    /** The objects of one level that have a CPU. */
    public static final class Tier {
        public final List<CpuSet> objects;

        /** The indexes of each object's CPUs. */
        public final int[][] cpusOf;

        /** The first object of each CPU, or -1. */
        public final int[] objectOf;

        private Tier(List<CpuSet> objects, List<CpuSet> cpus) {
            this.objects = objects;
            cpusOf = new int[objects.size()][];
            objectOf = new int[cpus.size()];
            Arrays.fill(objectOf, -1);
            int[] found = new int[cpus.size()];
            for (int object = objects.size() - 1; object >= 0; object--) {
                int count = 0;
                for (int cpu = 0; cpu < cpus.size(); cpu++) {
                    if (cpus.get(cpu).intersects(objects.get(object))) {
                        found[count++] = cpu;
                        objectOf[cpu] = object;
                    }
                }
                cpusOf[object] = Arrays.copyOf(found, count);
            }
        }

        public int size() {
            return objects.size();
        }
    }

    private static final int MAX_UNIONS = 4096;

    public final Level cpuLevel;
    public final List<CpuSet> cpus;

    public final Topology machine;
    private final Map<Level, Tier> tiers = new EnumMap<>(Level.class);
    private final Map<BitSet, CpuSet> unions = new HashMap<>();

    Layout(Topology machine, Level cpuLevel) {
        this.machine = machine;
        this.cpuLevel = cpuLevel;
        cpus = usable(machine, cpuLevel);
    }

    /** Returns a level's objects that have an allowed CPU, cut down to those. */
    public static List<CpuSet> usable(Topology machine, Level level) {
        var usable = new LinkedHashSet<>(machine.allowedObjects(level));
        usable.remove(CpuSet.EMPTY);
        if (level != Level.NUMA) {
            return List.copyOf(usable);
        }
        // A further kind of memory repeats the CPUs of one ordinary NUMA node, or of several.
        var smallest = new ArrayList<CpuSet>();
        for (CpuSet numa : usable) {
            boolean holdsAnother = false;
            for (CpuSet other : usable) {
                holdsAnother |= !other.equals(numa) && numa.containsAll(other);
            }
            if (!holdsAnother) {
                smallest.add(numa);
            }
        }
        return smallest;
    }

    public synchronized Tier tier(Level level) {
        Tier tier = tiers.get(level);
        if (tier == null) {
            boolean noCores = level == Level.CORE && machine.objects(level).isEmpty();
            tier = new Tier(noCores ? cpus : usable(machine, level), cpus);
            tiers.put(level, tier);
        }
        return tier;
    }

    /** Returns the union of the CPUs with these indexes, and may keep them. Each is made once, for all nodes. */
    public synchronized CpuSet union(BitSet indexes) {
        if (unions.size() > MAX_UNIONS) {
            unions.clear();
        }
        CpuSet union = unions.get(indexes);
        if (union == null) {
            union = CpuSet.EMPTY;
            for (int index = indexes.nextSetBit(0); index >= 0; index = indexes.nextSetBit(index + 1)) {
                union = union.union(cpus.get(index));
            }
            unions.put(indexes, union);
        }
        return union;
    }
}
