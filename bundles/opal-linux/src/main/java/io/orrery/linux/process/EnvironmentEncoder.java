package io.orrery.linux.process;

import io.orrery.base.RawText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns variables into the entries of an environment. It remembers each one's last, since one process after another gets
 * much the same. One thread uses it.
 */
public final class EnvironmentEncoder {
    private static final class Entry {
        final String value;
        final byte[] bytes;

        Entry(String name, String value) {
            this.value = value;
            bytes = RawText.encode(name + "=" + value);
        }
    }

    private final Map<String, Entry> last = new HashMap<>();

    List<byte[]> encode(Map<String, String> environment) {
        if (last.size() > 2 * environment.size()) {
            last.clear();
        }
        var entries = new ArrayList<byte[]>(environment.size());
        for (Map.Entry<String, String> variable : environment.entrySet()) {
            Entry entry = last.get(variable.getKey());
            if (entry == null || !entry.value.equals(variable.getValue())) {
                entry = new Entry(variable.getKey(), variable.getValue());
                last.put(variable.getKey(), entry);
            }
            entries.add(entry.bytes);
        }
        return entries;
    }
}
