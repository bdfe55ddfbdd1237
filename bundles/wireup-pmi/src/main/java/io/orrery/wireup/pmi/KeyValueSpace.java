package io.orrery.wireup.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.orrery.pmi.PmiException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keys and values within the limits that ranks are told of. Values that a barrier brings stay in the arrays in which
 * they came, so that a daemon holds one copy of them.
 */
final class KeyValueSpace {
    static final int MAX_KEY_BYTES = 64;

    /** MPICH 4 reads replies into a line of about this size, so no more can be offered. */
    static final int MAX_VALUE_BYTES = 1024;

    /** What a map's entry takes besides its texts. */
    static final int ENTRY_OVERHEAD_BYTES = 128;

    private static final int MAX_PUT_MEBIBYTES = 128;

    /** @param block null if the array is the value's own */
    @SuppressWarnings("ArrayRecordComponent") // Values are never compared.
    private record Value(
            byte[] array, int offset, int length, @Nullable Block block) {}

    /** One {@link PairBlock}, and how many of its bytes are pairs that have not been overwritten. */
    private static final class Block {
        final byte[] array;
        int liveBytes;

        Block(byte[] array) {
            this.array = array;
            liveBytes = array.length - PairBlock.size(0, 0);
        }
    }

    private final Memory memory;
    private final Map<String, Value> values = new HashMap<>();
    private Set<String> fresh = new LinkedHashSet<>();
    private long putBytes;

    KeyValueSpace(Memory memory) {
        this.memory = memory;
    }

    void put(String key, String value) throws PmiException {
        if (key.length() > MAX_KEY_BYTES || value.length() > MAX_VALUE_BYTES) {
            throw new PmiException(
                    "the key " + PmiException.quote(key) + " has " + key.length() + " bytes and its value "
                            + value.length() + "; the limits are " + MAX_KEY_BYTES + " and " + MAX_VALUE_BYTES);
        }
        Value old = values.get(key);
        putBytes += value.length() + (old == null ? key.length() + ENTRY_OVERHEAD_BYTES : -old.length());
        if (putBytes > (long) MAX_PUT_MEBIBYTES << 20) {
            throw new PmiException(
                    "the ranks on this node have put more than the limit of " + MAX_PUT_MEBIBYTES + " MiB");
        }
        merge(key, value);
        fresh.add(key);
    }

    @Nullable
    String get(String key) {
        Value value = values.get(key);
        return value == null ? null : new String(value.array(), value.offset(), value.length(), ISO_8859_1);
    }

    /** Returns a {@link PairBlock} of what was put since the last call: with the values, or with empty ones. */
    byte[] takeFresh(int node, boolean withValues) {
        int textBytes = 0;
        for (String key : fresh) {
            textBytes +=
                    key.length() + (withValues ? requireNonNull(values.get(key)).length() : 0);
        }
        // Only to learn that it fits. The exchange counts it from here on.
        memory.hold(PairBlock.size(fresh.size(), textBytes));
        memory.release(PairBlock.size(fresh.size(), textBytes));
        var block = new PairBlock(node, fresh.size(), textBytes);
        for (String key : fresh) {
            Value value = requireNonNull(values.get(key));
            block.add(key, value.array(), value.offset(), withValues ? value.length() : 0);
        }
        fresh = new LinkedHashSet<>();
        return block.bytes();
    }

    /** Takes one value that was put elsewhere. */
    void merge(String key, String value) {
        memory.hold(value.length());
        set(key, new Value(value.getBytes(ISO_8859_1), 0, value.length(), null));
    }

    /** Takes a {@link PairBlock}, and keeps its array. */
    void merge(byte[] array) {
        if (array.length > PairBlock.size(0, 0)) {
            memory.hold(array.length);
            var block = new Block(array);
            PairBlock.forEach(array, (key, offset, length) -> set(key, new Value(array, offset, length, block)));
        }
    }

    private void set(String key, Value value) {
        Value old = values.put(key, value);
        Block block = old == null ? null : old.block();
        if (old == null) {
            memory.hold((long) key.length() + ENTRY_OVERHEAD_BYTES);
        } else if (block == null) {
            memory.release(old.length());
        } else {
            block.liveBytes -= PairBlock.size(1, key.length() + old.length()) - PairBlock.size(0, 0);
            if (block.liveBytes <= block.array.length / 2) {
                dissolve(block);
            }
        }
    }

    /** Copies out what is left of a block, so that a job which keeps overwriting its keys does not keep growing. */
    private void dissolve(Block block) {
        PairBlock.forEach(block.array, (key, offset, length) -> {
            if (requireNonNull(values.get(key)).block() == block) {
                memory.hold(length);
                values.put(key, new Value(Arrays.copyOfRange(block.array, offset, offset + length), 0, length, null));
            }
        });
        memory.release(block.array.length);
    }
}
