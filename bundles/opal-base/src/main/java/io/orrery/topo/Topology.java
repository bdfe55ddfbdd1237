package io.orrery.topo;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An immutable model of one machine: the CPUs of each of its objects, and which CPUs may be used. */
public final class Topology {
    private final Map<Level, List<CpuSet>> objects = new EnumMap<>(Level.class);
    private final List<CpuSet> cpuKinds;
    private final CpuSet allowed;
    private final Map<String, String> processor;
    private final SortedMap<Integer, CpuSet> memoryNodes;
    private final List<Device> devices;

    /**
     * @param objects each level's objects in hwloc's logical order. There must be hardware threads; any other level
     *     may be missing, and the board is added.
     * @param cpuKinds the CPUs of each kind on a hybrid processor, from the most frugal to the fastest
     */
    public Topology(Map<Level, List<CpuSet>> objects, List<CpuSet> cpuKinds, CpuSet allowed) {
        this(objects, cpuKinds, allowed, Map.of());
    }

    /** As the other constructor, with what {@link #processor} returns. */
    public Topology(
            Map<Level, List<CpuSet>> objects, List<CpuSet> cpuKinds, CpuSet allowed, Map<String, String> processor) {
        this(objects, cpuKinds, allowed, processor, Map.of(), List.of());
    }

    private Topology(
            Map<Level, List<CpuSet>> objects,
            List<CpuSet> cpuKinds,
            CpuSet allowed,
            Map<String, String> processor,
            Map<Integer, CpuSet> memoryNodes,
            List<Device> devices) {
        this.memoryNodes = Collections.unmodifiableSortedMap(new TreeMap<>(memoryNodes));
        this.devices = List.copyOf(devices);
        this.processor = Map.copyOf(processor);
        for (Level level : Level.values()) {
            this.objects.put(level, List.copyOf(objects.getOrDefault(level, List.of())));
        }
        CpuSet all = CpuSet.EMPTY;
        for (CpuSet thread : objects(Level.HWTHREAD)) {
            all = all.union(thread);
        }
        if (all.isEmpty()) {
            throw new IllegalArgumentException("a topology needs a CPU");
        }
        this.objects.put(Level.BOARD, List.of(all));
        this.cpuKinds = List.copyOf(cpuKinds);
        this.allowed = allowed.intersection(all);
    }

    /** Returns a level's objects by logical index. One that has only memory has no CPUs. */
    public List<CpuSet> objects(Level level) {
        return objects.getOrDefault(level, List.of());
    }

    /** Returns every CPU that is online. */
    public CpuSet all() {
        return objects(Level.BOARD).get(0);
    }

    /** Returns the CPUs inside the cgroup and the affinity mask. */
    public CpuSet allowed() {
        return allowed;
    }

    /** Returns the CPUs of each kind, from the most frugal to the fastest; fewer than two kinds if all are alike. */
    public List<CpuSet> cpuKinds() {
        return cpuKinds;
    }

    /** Returns what is known of the processor under hwloc's names, such as {@code CPUModel}. Equality ignores it. */
    public Map<String, String> processor() {
        return processor;
    }

    /** Returns the same machine, with fewer CPUs allowed. */
    public Topology allowing(CpuSet cpus) {
        return new Topology(objects, cpuKinds, allowed.intersection(cpus), processor, memoryNodes, devices);
    }

    /**
     * Returns the NUMA nodes whose memory may be used, by the operating system's numbers, each with the CPUs that it is near. One that has no CPUs of its own, as
     * high-bandwidth or GPU memory, repeats those of others, or has none.
     */
    public SortedMap<Integer, CpuSet> memoryNodes() {
        return memoryNodes;
    }

    public Topology withMemoryNodes(Map<Integer, CpuSet> nodes) {
        return new Topology(objects, cpuKinds, allowed, processor, nodes, devices);
    }

    /** Returns the devices of one kind, GPUs in the order of their numbers. There are none unless they were looked for. */
    public List<Device> devices(Device.Kind kind) {
        var found = new ArrayList<Device>();
        for (Device device : devices) {
            if (device.kind() == kind) {
                found.add(device);
            }
        }
        return found;
    }

    /** Returns the same machine with these devices, in place of any that it has. */
    public Topology withDevices(List<Device> all) {
        return new Topology(objects, cpuKinds, allowed, processor, memoryNodes, all);
    }

    /** Returns the objects that a restriction to the allowed CPUs leaves, cut down to those, and so numbered anew. */
    public List<CpuSet> allowedObjects(Level level) {
        var left = new ArrayList<CpuSet>();
        for (CpuSet object : objects(level)) {
            if (object.isEmpty() || object.intersects(allowed)) {
                left.add(object.intersection(allowed));
            }
        }
        return left;
    }

    /** Returns the logical indexes of a level's objects that have one of these CPUs. */
    public BitSet indexesOf(Level level, CpuSet cpus) {
        var indexes = new BitSet();
        List<CpuSet> candidates = objects(level);
        for (int i = 0; i < candidates.size(); i++) {
            indexes.set(i, candidates.get(i).intersects(cpus));
        }
        return indexes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Topology topology
                && allowed.equals(topology.allowed)
                && objects.equals(topology.objects)
                && cpuKinds.equals(topology.cpuKinds)
                && memoryNodes.equals(topology.memoryNodes)
                && devices.equals(topology.devices);
    }

    @Override
    public int hashCode() {
        return 31 * allowed.hashCode() + objects(Level.CORE).size() + 961 * devices.hashCode();
    }
}
