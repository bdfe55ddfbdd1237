package io.orrery.placement.policy;

import io.orrery.support.MemoryPolicy;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;

/**
 * The value of {@code --mem-bind}.
 *
 * @param items NUMA nodes for each local rank in turn; none for those beside its CPUs, or for all where memory is interleaved
 */
public record MemoryBinding(MemoryPolicy.Mode mode, List<BitSet> items, String text) {
    public static final MemoryBinding NONE = new MemoryBinding(MemoryPolicy.Mode.INHERITED, List.of(), "");
    static final String SYNTAX =
            "none, local, preferred, interleave or firsttouch; or NUMA nodes after bind:, interleave:, list:, map_mem: or mask_mem:";

    /** @throws IllegalArgumentException if it is malformed */
    public static MemoryBinding parse(String text) {
        String value = text.strip().toLowerCase(Locale.ROOT);
        // Slurm's prefer softens what follows it.
        String kind = value.replaceFirst("^prefer(red)?,", "");
        MemoryPolicy.Mode strictness = kind.equals(value) ? MemoryPolicy.Mode.BOUND : MemoryPolicy.Mode.PREFERRED;
        String[] parts = kind.split(":", 2);
        String list = parts.length > 1 ? parts[1] : "";
        return switch (parts[0] + (parts.length > 1 ? ":" : "")) {
            case "", "none", "no" -> NONE;
            case "local" -> new MemoryBinding(strictness, List.of(), text);
            case "prefer", "preferred" -> new MemoryBinding(MemoryPolicy.Mode.PREFERRED, List.of(), text);
            case "firsttouch" -> new MemoryBinding(MemoryPolicy.Mode.FIRST_TOUCH, List.of(), text);
            case "interleave" -> new MemoryBinding(MemoryPolicy.Mode.INTERLEAVED, List.of(), text);
            case "interleave:" ->
                new MemoryBinding(
                        MemoryPolicy.Mode.INTERLEAVED, List.of(ItemLists.numbers(list.replace('+', ','))), text);
            case "bind:" -> new MemoryBinding(strictness, List.of(ItemLists.numbers(list.replace('+', ','))), text);
            case "list:" -> new MemoryBinding(strictness, ItemLists.palsList(list), text);
            case "map_mem:" -> new MemoryBinding(strictness, ItemLists.slurmMap(list), text);
            case "mask_mem:" -> new MemoryBinding(strictness, ItemLists.slurmMasks(list), text);
            case "nexttouch" -> throw new IllegalArgumentException("Linux cannot move memory at its next touch");
            default -> throw new IllegalArgumentException("'" + text + "' is no kind of memory binding");
        };
    }

    @Override
    public String toString() {
        return text;
    }
}
