package io.orrery.support.gpu;

import static io.orrery.support.GpuVariables.CUDA;
import static io.orrery.support.GpuVariables.HIP;
import static io.orrery.support.GpuVariables.LEVEL_ZERO;
import static io.orrery.support.GpuVariables.ROCR;

import io.orrery.support.GpuVariables;
import io.orrery.support.Ranges;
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

/** What GPU run-times make of a node's GPUs, given the {@link GpuVariables}. */
public final class VisibleGpus {
    private VisibleGpus() {}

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
        if ("FLAT".equalsIgnoreCase(environment.get(GpuVariables.TILE_MODE))) {
            cards = tilesOf(cards, true);
        }
        Device.Maker maker = cards.isEmpty() ? Device.Maker.OTHER : cards.get(0).maker();
        List<String> candidates = switch (maker) {
            case NVIDIA -> List.of(CUDA);
            case AMD -> List.of(ROCR, HIP, CUDA);
            case INTEL -> List.of(LEVEL_ZERO);
            case OTHER -> GpuVariables.LISTS.subList(0, 4);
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
