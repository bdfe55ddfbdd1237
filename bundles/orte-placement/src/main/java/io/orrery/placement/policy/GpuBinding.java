package io.orrery.placement.policy;

import io.orrery.ras.Allocation;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The value of {@code --gpu-bind}.
 *
 * @param count the number of {@code single:K} and {@code per_task:N}
 * @param items for each local rank, positions among its node's GPUs: {@code 1}, or {@code 1.0} for a tile
 */
public record GpuBinding(Kind kind, int count, List<List<String>> items, String text) {
    static final GpuBinding DEFAULT = new GpuBinding(Kind.DEFAULT, 0, List.of(), "");
    static final String SYNTAX = "closest, none, single:K, per_task:N, map_gpu:0*4,1, mask_gpu:0x3,0xc or list:0.0:0.1";

    public enum Kind {
        DEFAULT,
        CLOSEST,
        NONE,
        SINGLE,
        PER_TASK,
        LISTED
    }

    /** @throws IllegalArgumentException if it is malformed */
    public static GpuBinding parse(String text) {
        String[] parts = text.strip().toLowerCase(Locale.ROOT).split(":", 2);
        String rest = parts.length > 1 ? parts[1] : "";
        return switch (parts[0] + (parts.length > 1 ? ":" : "")) {
            case "" -> DEFAULT;
            case "closest" -> new GpuBinding(Kind.CLOSEST, 0, List.of(), text);
            case "none" -> new GpuBinding(Kind.NONE, 0, List.of(), text);
            case "single:" -> new GpuBinding(Kind.SINGLE, Allocation.parseCount(rest), List.of(), text);
            case "per_task:" -> new GpuBinding(Kind.PER_TASK, Allocation.parseCount(rest), List.of(), text);
            case "map_gpu:", "map:" -> listed(ItemLists.slurmMap(rest), text);
            case "mask_gpu:", "mask:" -> listed(ItemLists.slurmMasks(rest), text);
            case "list:" ->
                new GpuBinding(Kind.LISTED, 0, ItemLists.repeated(rest, ":", "*", GpuBinding::palsItem), text);
            default -> throw new IllegalArgumentException("'" + text + "' is no kind of GPU binding");
        };
    }

    private static GpuBinding listed(List<BitSet> items, String text) {
        return new GpuBinding(
                Kind.LISTED, 0, items.stream().map(GpuBinding::words).toList(), text);
    }

    private static List<String> words(BitSet numbers) {
        return numbers.stream().mapToObj(Integer::toString).toList();
    }

    private static List<String> palsItem(String item) {
        return Stream.of(item.split(",", -1))
                .flatMap(word ->
                        word.matches("\\d{1,4}\\.\\d{1,2}") ? Stream.of(word) : words(ItemLists.numbers(word)).stream())
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return text;
    }
}
