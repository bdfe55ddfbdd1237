package io.orrery.linux.loop;

import java.util.ArrayList;
import java.util.List;

/**
 * Large arrays whose content has been used, for the next reads to fill. Making a new one for each read of a flood costs
 * as much as the read. Confined to an event loop.
 */
public final class ArrayPool {
    private static final int MIN_BYTES = 4096;
    private static final int MAX_ARRAYS = 16;

    private final List<byte[]> spare = new ArrayList<>();

    ArrayPool() {}

    byte[] take(int length) {
        for (int i = spare.size() - 1; i >= 0; i--) {
            if (spare.get(i).length == length) {
                return spare.remove(i);
            }
        }
        return new byte[length];
    }

    /** Nobody may use the array after this. */
    public void give(byte[] array) {
        if (array.length >= MIN_BYTES) {
            spare.add(array);
        }
        if (spare.size() > MAX_ARRAYS) {
            spare.remove(0);
        }
    }
}
