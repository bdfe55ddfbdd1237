package io.orrery.wireup.pmi;

import io.orrery.pmi.PmiException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keys and values within the limits that ranks are told of. */
final class KeyValueSpace {
    static final int MAX_KEY_BYTES = 64;

    /** MPICH 4 reads replies into a line of about this size, so no more can be offered. */
    static final int MAX_VALUE_BYTES = 1024;

    private static final int MAX_MEBIBYTES = 128;
    private static final int ENTRY_OVERHEAD_BYTES = 128;

    private final Map<String, String> values = new HashMap<>();
    private Map<String, String> fresh = new LinkedHashMap<>();
    private long bytes;

    void put(String key, String value) throws PmiException {
        if (key.length() > MAX_KEY_BYTES || value.length() > MAX_VALUE_BYTES) {
            throw new PmiException(
                    "the key " + PmiException.quote(key) + " has " + key.length() + " bytes and its value "
                            + value.length() + "; the limits are " + MAX_KEY_BYTES + " and " + MAX_VALUE_BYTES);
        }
        String old = values.put(key, value);
        fresh.put(key, value);
        bytes += value.length() + (old == null ? key.length() + ENTRY_OVERHEAD_BYTES : -old.length());
        if (bytes > (long) MAX_MEBIBYTES << 20) {
            throw new PmiException("the ranks on this node have put more than the limit of " + MAX_MEBIBYTES + " MiB");
        }
    }

    @Nullable
    String get(String key) {
        return values.get(key);
    }

    /** Returns what was put since the last call. */
    Map<String, String> takeFresh() {
        Map<String, String> taken = fresh;
        fresh = new LinkedHashMap<>();
        return taken;
    }

    /** Takes another node's value. */
    void merge(String key, String value) {
        values.put(key, value);
    }
}
