package io.orrery.hwloc;

import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The calls into libhwloc 2. */
final class Libhwloc {
    private static final int API_MAJOR = 2;
    private static final long INCLUDE_DISALLOWED = 1;
    private static final long BLACKLIST = 1;
    private static final int KEEP_ALL = 0;
    private static final int NUMA_DEPTH = -3;
    private static final int KEEP_IMPORTANT = 3;
    private static final int PCI_DEPTH = -5;
    private static final int OS_INDEX_OFFSET = 16;
    private static final int NAME_OFFSET = 24;
    private static final int ATTRIBUTES_OFFSET = 40;
    private static final int NEXT_COUSIN_OFFSET = 56;
    private static final int PARENT_OFFSET = 72;
    private static final int NEXT_SIBLING_OFFSET = 88;
    private static final int FIRST_IO_CHILD_OFFSET = 160;
    private static final int CPUSET_OFFSET = 184;
    private static final int INFOS_OFFSET = 216;
    private static final int INFO_COUNT_OFFSET = 224;
    private static final int RTLD_LAZY_GLOBAL = 0x101;

    /** By hwloc_obj_type_t. */
    private static final Map<Integer, Level> LEVELS = Map.of(
            1, Level.SOCKET, 2, Level.CORE, 3, Level.HWTHREAD, 4, Level.L1CACHE, 5, Level.L2CACHE, 6, Level.L3CACHE);

    private final NativeLibrary library;

    /** @throws UnsatisfiedLinkError if it cannot be loaded, or has another major version */
    Libhwloc(String name) {
        // Global, because its plug-ins look its symbols up there.
        library = NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_LAZY_GLOBAL));
        int major = call("hwloc_get_api_version") >> 16;
        if (major != API_MAJOR) {
            throw new UnsatisfiedLinkError("it is hwloc " + major + ", not " + API_MAJOR);
        }
    }

    /** Returns this machine, or the one in the XML; nothing if hwloc fails. */
    Optional<Topology> load(byte @Nullable [] xml, boolean withDevices) {
        var handle = new PointerByReference();
        if (call("hwloc_topology_init", handle) != 0) {
            return Optional.empty();
        }
        Pointer topology = handle.getValue();
        // hwloc may read the buffer until the topology is loaded.
        try (var buffer = new Memory(xml == null ? 1 : xml.length + 1L)) {
            call("hwloc_topology_set_flags", topology, INCLUDE_DISALLOWED);
            if (withDevices) {
                call("hwloc_topology_set_io_types_filter", topology, KEEP_IMPORTANT);
            }
            if (xml == null) {
                leaveOutCpuid(topology);
            } else {
                buffer.write(0, Arrays.copyOf(xml, xml.length + 1), 0, xml.length + 1);
                if (call("hwloc_topology_set_xmlbuffer", topology, buffer, xml.length + 1) != 0) {
                    return Optional.empty();
                }
            }
            if (call("hwloc_topology_load", topology) != 0) {
                return Optional.empty();
            }
            Topology machine = model(topology).withMemoryNodes(memoryNodes(topology));
            return Optional.of(withDevices ? machine.withDevices(PciDevices.of(pciFunctions(topology))) : machine);
        } finally {
            call("hwloc_topology_destroy", topology);
        }
    }

    /** Returns this machine as XML; nothing if hwloc fails. */
    Optional<String> exportWithDevices() {
        var handle = new PointerByReference();
        if (call("hwloc_topology_init", handle) != 0) {
            return Optional.empty();
        }
        Pointer topology = handle.getValue();
        var buffer = new PointerByReference();
        try {
            leaveOutCpuid(topology);
            call("hwloc_topology_set_io_types_filter", topology, KEEP_ALL);
            if (call("hwloc_topology_load", topology) != 0
                    || call("hwloc_topology_export_xmlbuffer", topology, buffer, new int[1], 0L) != 0) {
                return Optional.empty();
            }
            String xml = buffer.getValue().getString(0, "UTF-8");
            call("hwloc_free_xmlbuffer", topology, buffer.getValue());
            return Optional.of(xml);
        } finally {
            call("hwloc_topology_destroy", topology);
        }
    }

    /** That method would move this thread to each CPU in turn, and Linux tells all that we need. */
    private void leaveOutCpuid(Pointer topology) {
        call("hwloc_topology_set_components", topology, BLACKLIST, "x86");
    }

    private Topology model(Pointer topology) {
        var objects = new EnumMap<Level, List<CpuSet>>(Level.class);
        objects.put(Level.NUMA, objectsAt(topology, NUMA_DEPTH));
        var processor = new HashMap<String, String>();
        for (int depth = call("hwloc_topology_get_depth", topology) - 1; depth > 0; depth--) {
            Level level = LEVELS.get(call("hwloc_get_depth_type", topology, depth));
            if (level == Level.SOCKET) {
                readInfos(pointer("hwloc_get_obj_by_depth", topology, depth, 0), processor);
            }
            if (level != null) {
                // On an uneven machine one kind of object can stand at several depths.
                List<CpuSet> found = objectsAt(topology, depth);
                found.addAll(objects.getOrDefault(level, List.of()));
                objects.put(level, found);
            }
        }
        return new Topology(
                objects, cpuKinds(topology), cpus(pointer("hwloc_topology_get_allowed_cpuset", topology)), processor);
    }

    private Map<Integer, CpuSet> memoryNodes(Pointer topology) {
        BitSet allowed =
                cpus(pointer("hwloc_topology_get_allowed_nodeset", topology)).toBitSet();
        var nodes = new HashMap<Integer, CpuSet>();
        for (Pointer node : at(topology, NUMA_DEPTH)) {
            int number = node.getInt(OS_INDEX_OFFSET);
            if (number >= 0 && allowed.get(number)) {
                nodes.put(number, cpus(node.getPointer(CPUSET_OFFSET)));
            }
        }
        return nodes;
    }

    private List<PciDevices.Pci> pciFunctions(Pointer topology) {
        var functions = new ArrayList<PciDevices.Pci>();
        for (Pointer function : at(topology, PCI_DEPTH)) {
            Pointer holder = function;
            while (holder.getPointer(CPUSET_OFFSET) == null) {
                holder = holder.getPointer(PARENT_OFFSET);
            }
            // A domain of two bytes, the bus, the device and the function, then class, vendor and device in two bytes
            // each.
            Pointer pci = function.getPointer(ATTRIBUTES_OFFSET);
            functions.add(new PciDevices.Pci(
                    "%04x:%02x:%02x.%x".formatted(pci.getShort(0), pci.getByte(2), pci.getByte(3), pci.getByte(4)),
                    Short.toUnsignedInt(pci.getShort(6)),
                    Short.toUnsignedInt(pci.getShort(8)),
                    Short.toUnsignedInt(pci.getShort(10)),
                    cpus(holder.getPointer(CPUSET_OFFSET)),
                    osDevicesBelow(function)));
        }
        return functions;
    }

    private static List<PciDevices.OsDevice> osDevicesBelow(Pointer parent) {
        var devices = new ArrayList<PciDevices.OsDevice>();
        for (Pointer child = parent.getPointer(FIRST_IO_CHILD_OFFSET);
                child != null;
                child = child.getPointer(NEXT_SIBLING_OFFSET)) {
            Pointer name = child.getPointer(NAME_OFFSET);
            var infos = new HashMap<String, String>();
            readInfos(child, infos);
            devices.add(new PciDevices.OsDevice(
                    child.getPointer(ATTRIBUTES_OFFSET).getInt(0), name == null ? "" : name.getString(0), infos));
            devices.addAll(osDevicesBelow(child));
        }
        return devices;
    }

    private static void readInfos(Pointer object, Map<String, String> infos) {
        for (int i = 0; i < object.getInt(INFO_COUNT_OFFSET); i++) {
            Pointer pair = object.getPointer(INFOS_OFFSET).share(2L * Long.BYTES * i);
            infos.put(
                    pair.getPointer(0).getString(0),
                    pair.getPointer(Long.BYTES).getString(0).strip());
        }
    }

    private List<CpuSet> objectsAt(Pointer topology, int depth) {
        var objects = new ArrayList<CpuSet>();
        for (Pointer object : at(topology, depth)) {
            objects.add(cpus(object.getPointer(CPUSET_OFFSET)));
        }
        return objects;
    }

    private List<Pointer> at(Pointer topology, int depth) {
        var objects = new ArrayList<Pointer>();
        for (Pointer object = pointer("hwloc_get_obj_by_depth", topology, depth, 0);
                object != null;
                object = object.getPointer(NEXT_COUSIN_OFFSET)) {
            objects.add(object);
        }
        return objects;
    }

    private List<CpuSet> cpuKinds(Pointer topology) {
        var kinds = new ArrayList<CpuSet>();
        // Kinds came with hwloc 2.4.
        int count = call("hwloc_get_api_version") >= 0x20400 ? call("hwloc_cpukinds_get_nr", topology, 0L) : 0;
        for (int kind = 0; count > 1 && kind < count; kind++) {
            Pointer bitmap = pointer("hwloc_bitmap_alloc");
            call("hwloc_cpukinds_get_info", topology, kind, bitmap, null, null, null, 0L);
            kinds.add(cpus(bitmap));
            call("hwloc_bitmap_free", bitmap);
        }
        return kinds;
    }

    private CpuSet cpus(Pointer bitmap) {
        long[] words = new long[Math.max(0, call("hwloc_bitmap_nr_ulongs", bitmap))];
        if (words.length > 0) {
            call("hwloc_bitmap_to_ulongs", bitmap, words.length, words);
        }
        return CpuSet.of(BitSet.valueOf(words));
    }

    private int call(String function, @Nullable Object... arguments) {
        return library.getFunction(function).invokeInt(arguments);
    }

    private Pointer pointer(String function, Object... arguments) {
        return library.getFunction(function).invokePointer(arguments);
    }
}
