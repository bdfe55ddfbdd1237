package io.orrery.hwloc;

import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Tells GPUs and network cards among a machine's PCI devices. It needs none of hwloc's GPU plug-ins, and uses what they add. */
final class PciDevices {
    /**
     * One PCI function.
     *
     * @param address as {@code 0000:c1:00.0}
     * @param near the CPUs of the first ancestor that is no I/O object
     */
    record Pci(String address, int classId, int vendorId, int deviceId, CpuSet near, List<OsDevice> osDevices) {}

    /** What the operating system, or a plug-in, calls a function or a part of it. */
    record OsDevice(int type, String name, Map<String, String> infos) {}

    private static final int NETWORK = 2;
    private static final int OPEN_FABRICS = 3;
    /** Management displays have other makers. Where several of these are present, the first is the one that computes. */
    private static final List<Map.Entry<Integer, Device.Maker>> MAKERS = List.of(
            Map.entry(0x10de, Device.Maker.NVIDIA),
            Map.entry(0x1002, Device.Maker.AMD),
            Map.entry(0x8086, Device.Maker.INTEL));
    /** Intel's Data Center GPU Max 1550, and its kin with two tiles. */
    private static final Set<Integer> TWO_TILES = Set.of(0x0bd0, 0x0bd4, 0x0bd5, 0x0bd6, 0x0bd7, 0x0bd8, 0x0b69);
    /** ATI's ES1000 and Rage XL are the management displays of older servers. */
    private static final Set<Integer> AMD_DISPLAYS = Set.of(0x515e, 0x4752);

    private static final int SLINGSHOT_VENDOR = 0x17db;

    private PciDevices() {}

    static List<Device> of(List<Pci> functions) {
        List<Pci> inOrder =
                functions.stream().sorted(Comparator.comparing(Pci::address)).toList();
        var devices = new ArrayList<>(gpus(inOrder));
        devices.addAll(networkCards(inOrder));
        return devices;
    }

    private static List<Device> gpus(List<Pci> functions) {
        for (Map.Entry<Integer, Device.Maker> maker : MAKERS) {
            var gpus = new ArrayList<Device>();
            for (Pci function : functions) {
                if (function.vendorId() == maker.getKey() && isGpu(function, maker.getValue())) {
                    gpus.add(Device.of(Device.Kind.GPU, Integer.toString(gpus.size()), function.near())
                            .withMaker(maker.getValue())
                            .withTiles(maker.getValue() == Device.Maker.INTEL ? tilesOf(function) : 1)
                            .withIdentifiers(identifiersOf(function)));
                }
            }
            if (!gpus.isEmpty()) {
                return gpus;
            }
        }
        return List.of();
    }

    private static boolean isGpu(Pci function, Device.Maker maker) {
        int baseClass = function.classId() >> 8;
        return switch (maker) {
            // Its integrated graphics are on bus 0, and its accelerators of class 0x12 are no GPUs.
            case INTEL -> baseClass == 0x03 && !function.address().startsWith("0000:00:");
            case AMD -> (baseClass == 0x03 || baseClass == 0x12) && !AMD_DISPLAYS.contains(function.deviceId());
            default -> baseClass == 0x03 || baseClass == 0x12;
        };
    }

    private static int tilesOf(Pci function) {
        long seen = function.osDevices().stream()
                .filter(device -> device.name().matches("ze\\d+\\.\\d+"))
                .count();
        return seen > 0 ? (int) seen : TWO_TILES.contains(function.deviceId()) ? 2 : 1;
    }

    private static Map<String, String> identifiersOf(Pci function) {
        var identifiers = new HashMap<>(Map.of("pci", function.address()));
        for (OsDevice device : function.osDevices()) {
            Stream.of("NVIDIAUUID", "AMDUUID", "LevelZeroUUID")
                    .filter(device.infos()::containsKey)
                    .forEach(key ->
                            identifiers.putIfAbsent("uuid", device.infos().get(key)));
        }
        return identifiers;
    }

    /** Where a machine has a fabric, its other cards only serve management, and are left out. */
    private static List<Device> networkCards(List<Pci> functions) {
        List<Pci> fabric = functions.stream()
                .filter(function -> function.vendorId() == SLINGSHOT_VENDOR
                        || nameOf(function, OPEN_FABRICS).isPresent())
                .toList();
        var cards = new ArrayList<Device>();
        for (Pci function : fabric.isEmpty() ? functions : fabric) {
            nameOf(function, OPEN_FABRICS)
                    .or(() -> nameOf(function, NETWORK))
                    .ifPresent(name -> cards.add(Device.of(Device.Kind.NETWORK_CARD, name, function.near())
                            .withIdentifiers(Map.of("pci", function.address()))));
        }
        return cards;
    }

    private static Optional<String> nameOf(Pci function, int type) {
        return function.osDevices().stream()
                .filter(device -> device.type() == type)
                .map(OsDevice::name)
                .findFirst();
    }
}
