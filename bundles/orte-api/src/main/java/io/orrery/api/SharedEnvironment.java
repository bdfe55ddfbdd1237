package io.orrery.api;

import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An environment that never changes, so that the jobs of a campaign can share one copy. Two lists take less memory than a hash map, which counts when very many jobs are queued. */
final class SharedEnvironment extends AbstractMap<String, String> {
    private final List<String> names;
    private final List<String> values;

    SharedEnvironment(Map<String, String> variables) {
        names = List.copyOf(variables.keySet());
        values = List.copyOf(variables.values());
    }

    @Override
    public Set<Map.Entry<String, String>> entrySet() {
        return new AbstractSet<>() {
            @Override
            public Iterator<Map.Entry<String, String>> iterator() {
                return new Iterator<>() {
                    private int next;

                    @Override
                    public boolean hasNext() {
                        return next < names.size();
                    }

                    @Override
                    public Map.Entry<String, String> next() {
                        if (!hasNext()) {
                            throw new NoSuchElementException();
                        }
                        return Map.entry(names.get(next), values.get(next++));
                    }
                };
            }

            @Override
            public int size() {
                return names.size();
            }
        };
    }

    @Override
    public @Nullable String get(@Nullable Object name) {
        int at = name == null ? -1 : names.indexOf(name);
        return at < 0 ? null : values.get(at);
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return get(name) != null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return (other instanceof SharedEnvironment shared && names.equals(shared.names))
                ? values.equals(shared.values)
                : other instanceof Map<?, ?> map && map.equals(new HashMap<>(this));
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }
}
