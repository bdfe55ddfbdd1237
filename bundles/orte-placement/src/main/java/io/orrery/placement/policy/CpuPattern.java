package io.orrery.placement.policy;

import io.orrery.topo.Level;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Another launcher's way to give each local rank its CPUs, which needs no mapping to objects. */
public sealed interface CpuPattern {
    /**
     * By the operating system's numbers.
     *
     * @param wraps whether the list starts again when it runs out. Otherwise the other ranks are unbound.
     */
    record Listed(List<BitSet> items, boolean wraps) implements CpuPattern {}

    /** The next CPUs by the operating system's numbers: PALS's {@code depth}, as many as a rank takes, and Hydra's {@code rr}. */
    record Rising() implements CpuPattern {}

    /** Each rank gets the next CPU of the job's {@code --cpu-list}. */
    record Ordered() implements CpuPattern {}

    /**
     * Intel's domains: each rank gets the next so many hardware threads.
     *
     * @param size 0 for an equal share
     */
    record Domains(int size, Order order) implements CpuPattern {}

    /**
     * Intel's list of all objects: each rank gets the next, or its first thread.
     */
    record Objects(Level level, boolean whole, Order order) implements CpuPattern {}

    /** Hydra's {@code -bind-to} and {@code -map-by}. */
    record Hydra(HydraObjects bound, HydraObjects mapped) implements CpuPattern {}

    /** How Intel lines CPUs up. */
    enum Order {
        /** By the operating system's numbers. */
        PLATFORM,
        /** Neighbours share as much as they can. */
        COMPACT,
        /** Neighbours share as little as they can. */
        SCATTER
    }

    /**
     * Returns the pattern that a value of {@code --bind-to} or {@code --cpu-bind} spells, if it is one.
     *
     * @throws IllegalArgumentException if its list is malformed
     */
    static Optional<CpuPattern> parse(String text) {
        String[] parts = text.strip().toLowerCase(Locale.ROOT).split(":", 2);
        String list = parts.length > 1 ? parts[1] : "";
        return Optional.ofNullable(
                switch (parts[0]) {
                    case "user" -> new Listed(ItemLists.hydraList(list), false);
                    case "list" -> new Listed(ItemLists.palsList(list), true);
                    case "mask" -> new Listed(ItemLists.palsMasks(list), true);
                    case "map_cpu" -> new Listed(ItemLists.slurmMap(list), true);
                    case "mask_cpu" -> new Listed(ItemLists.slurmMasks(list), true);
                    case "rr", "depth" -> list.isEmpty() ? new Rising() : null;
                    case "cpu-list", "cpulist" -> list.equals("ordered") ? new Ordered() : null;
                    default -> null;
                });
    }
}
