package io.orrery.placement.policy;

import io.orrery.ras.Allocation;
import io.orrery.support.Ranges;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Reads the lists in which other launchers give one item to each local rank. Each method throws IllegalArgumentException for a bad item. */
final class ItemLists {
    private static final int MAX_NUMBER = 65_535;
    private static final int MAX_ITEMS = 65_536;

    private ItemLists() {}

    /** Slurm's {@code 0*4,3}: commas part the ranks, and each has one number, which may be in hex. */
    static List<BitSet> slurmMap(String list) {
        return repeated(
                list, ",", "*", item -> one(item.startsWith("0x") ? hex(item).toString() : item));
    }

    /** Slurm's {@code 0x0f*2,f0}. */
    static List<BitSet> slurmMasks(String list) {
        return repeated(list, ",", "*", ItemLists::mask);
    }

    /** PALS's {@code 1-8:9,11}: colons part the ranks. */
    static List<BitSet> palsList(String list) {
        return repeated(list, ":", "*", ItemLists::numbers);
    }

    static List<BitSet> palsMasks(String list) {
        return repeated(list, ":", "*", ItemLists::mask);
    }

    /** Hydra's {@code 0+2,4-7,1x3}. */
    static List<BitSet> hydraList(String list) {
        return repeated(list, ",", "x", item -> numbers(item.replace('+', ',')));
    }

    /** A list such as {@code 4,0-2}, with one number for each rank, in the order given. */
    static List<BitSet> oneEach(String list) {
        var items = new ArrayList<BitSet>();
        for (String range : list.split(",", -1)) {
            numbers(range).stream().forEach(number -> items.add(one(Integer.toString(number))));
            requireFew(items.size());
        }
        return items;
    }

    static BitSet numbers(String list) {
        if (list.isBlank()) {
            throw new IllegalArgumentException("an item of the list is empty");
        }
        return Ranges.parse(list.replace(" ", ""), MAX_NUMBER);
    }

    private static BitSet one(String word) {
        if (!Ranges.isNumber(word, 9)) {
            throw new IllegalArgumentException("'" + word + "' is not one number");
        }
        return numbers(word);
    }

    private static BigInteger hex(String word) {
        if (!word.matches("(0x)?\\p{XDigit}{1," + (MAX_NUMBER + 1) / 4 + "}")) {
            throw new IllegalArgumentException("'" + word + "' is not a number in hex");
        }
        return new BigInteger(word.replaceFirst("^0x", ""), 16);
    }

    private static BitSet mask(String word) {
        BigInteger mask = hex(word);
        if (mask.signum() == 0) {
            throw new IllegalArgumentException("the mask '" + word + "' is empty");
        }
        var bits = new BitSet();
        IntStream.range(0, mask.bitLength()).filter(mask::testBit).forEach(bits::set);
        return bits;
    }

    static <T> List<T> repeated(String list, String separator, String times, Function<String, T> reader) {
        var items = new ArrayList<T>();
        for (String item : list.toLowerCase(Locale.ROOT).split(separator, -1)) {
            int mark = item.indexOf(times);
            int count = mark < 0
                    ? 1
                    : Allocation.parseCount(item.substring(mark + 1).strip());
            requireFew(items.size() + count);
            items.addAll(Collections.nCopies(count, reader.apply((mark < 0 ? item : item.substring(0, mark)).strip())));
        }
        return items;
    }

    private static void requireFew(int items) {
        if (items > MAX_ITEMS) {
            throw new IllegalArgumentException("the list passes the limit of " + MAX_ITEMS + " items");
        }
    }
}
