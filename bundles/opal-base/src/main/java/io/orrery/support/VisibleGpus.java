package io.orrery.support;

import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The variables by which GPU run-times are told which GPUs there are, and what they make of a node's. */
public final class VisibleGpus {
    public static final String OWN_VARIABLE = "ORRERY_GPUS";
    public static final String TILE_MODE = "ZE_FLAT_DEVICE_HIERARCHY";

    private static final String CUDA = "CUDA_VISIBLE_DEVICES";
    private static final String ROCR = "ROCR_VISIBLE_DEVICES";
    private static final String HIP = "HIP_VISIBLE_DEVICES";
    private static final String LEVEL_ZERO = "ZE_AFFINITY_MASK";

    /** In the order in which they count where the maker is not known. */
    public static final List<String> VARIABLES = List.of(CUDA, ROCR, HIP, LEVEL_ZERO, "GPU_DEVICE_ORDINAL");

    private VisibleGpus() {}

    /** Returns the lists that the user has exported for all nodes. Inside a scheduler's job there are none: each node has what it was given. */
    public static Map<String, String> exportedIn(Map<String, String> environment) {
        var exported = new HashMap<String, String>();
        for (String name : VARIABLES) {
            if (environment.containsKey(name)) {
                exported.put(name, environment.get(name));
            }
        }
        return exported.isEmpty() || BatchJobs.allocationOf(environment).isEmpty() ? exported : Map.of();
    }

    /** Returns the one variable that shows this GPU to a rank. */
    public static String variableOf(Device gpu) {
        return switch (gpu.maker()) {
            case NVIDIA -> CUDA;
            case AMD -> ROCR;
            case INTEL -> LEVEL_ZERO;
            case OTHER -> gpu.identifiers().getOrDefault("variable", CUDA);
        };
    }

    /** Returns the machine with the GPUs that a daemon in this environment can deal out: the items of its variable, or else all. */
    public static Topology restrict(Topology machine, Map<String, String> environment) {
        List<Device> cards = machine.devices(Device.Kind.GPU);
        if ("FLAT".equalsIgnoreCase(environment.get(TILE_MODE))) {
            cards = tilesOf(cards, true);
        }
        Device.Maker maker = cards.isEmpty() ? Device.Maker.OTHER : cards.get(0).maker();
        List<String> candidates = switch (maker) {
            case NVIDIA -> List.of(CUDA);
            case AMD -> List.of(ROCR, HIP, CUDA);
            case INTEL -> List.of(LEVEL_ZERO);
            case OTHER -> VARIABLES.subList(0, 4);
        };
        Optional<String> variable =
                candidates.stream().filter(environment::containsKey).findFirst();
        var devices = new ArrayList<Device>();
        if (variable.isEmpty()) {
            // Without their UUIDs, like nodes are equal, and share one model.
            cards.forEach(card -> devices.add(withoutUuid(card)));
        } else {
            List<String> items = itemsOf(variable.get(), environment);
            for (String item : items) {
                devices.add(identify(item, items.size(), cards)
                        .map(card -> withoutUuid(card).withName(item))
                        .orElse(Device.of(Device.Kind.GPU, item, CpuSet.EMPTY)
                                .withMaker(maker)
                                .withIdentifiers(Map.of("variable", variable.get()))));
            }
        }
        devices.addAll(machine.devices(Device.Kind.NETWORK_CARD));
        return machine.withDevices(devices);
    }

    private static Device withoutUuid(Device card) {
        var identifiers = new HashMap<>(card.identifiers());
        identifiers.remove("uuid");
        return card.withIdentifiers(identifiers);
    }

    private static List<String> itemsOf(String variable, Map<String, String> environment) {
        List<String> items = split(environment.getOrDefault(variable, ""));
        List<String> inner = split(environment.getOrDefault(HIP, ""));
        // HIP counts within what ROCR has left. Slurm gives both the same list, which then stands for itself.
        boolean layered = variable.equals(ROCR)
                && !inner.isEmpty()
                && !inner.equals(items)
                && inner.stream().allMatch(item -> Ranges.isNumber(item, 4) && Integer.parseInt(item) < items.size());
        return layered
                ? inner.stream().map(item -> items.get(Integer.parseInt(item))).toList()
                : items;
    }

    /** The run-times stop at an item that can name no GPU, such as -1, or Slurm's NoDevFiles. */
    private static List<String> split(String list) {
        return Stream.of(list.split(","))
                .map(String::strip)
                .takeWhile(item -> item.matches("\\d+(\\.\\d+)?|(?i:GPU|MIG)-.+"))
                .distinct()
                .toList();
    }

    /**
     * Finds the card that an item names. Under a device cgroup the run-times count only the cards that they can open, so an index is trusted only where the
     * list has them all.
     */
    private static Optional<Device> identify(String item, int count, List<Device> cards) {
        if (item.regionMatches(true, 0, "GPU-", 0, 4)) {
            String digits = digitsOf(item);
            return cards.stream()
                    .filter(card -> digitsOf(card.identifiers().getOrDefault("uuid", ""))
                                    .startsWith(digits)
                            && card.identifiers().containsKey("uuid"))
                    .findFirst();
        }
        List<Device> named = item.contains(".") ? tilesOf(cards, false) : cards;
        return named.stream()
                .filter(card -> count == named.size() && card.name().equals(item))
                .findFirst();
    }

    private static String digitsOf(String uuid) {
        return uuid.toLowerCase(Locale.ROOT).replaceFirst("^(gpu-|0x)", "");
    }

    /** Returns each tile as a device of its own: numbered through, or as CARD.TILE. */
    public static List<Device> tilesOf(List<Device> cards, boolean flat) {
        var tiles = new ArrayList<Device>();
        for (Device card : cards) {
            for (int tile = 0; tile < card.tiles(); tile++) {
                tiles.add(card.withTiles(1)
                        .withName(
                                flat
                                        ? Integer.toString(tiles.size())
                                        : card.tiles() == 1 ? card.name() : card.name() + "." + tile));
            }
        }
        return tiles;
    }
}
