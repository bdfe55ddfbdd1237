package io.orrery.api;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An environment that is known never to change, so that the jobs of a campaign can share one copy. */
final class SharedEnvironment extends AbstractMap<String, String> {
    private final Map<String, String> variables;

    /** Nobody else may keep the map. */
    SharedEnvironment(Map<String, String> variables) {
        this.variables = Collections.unmodifiableMap(variables);
    }

    @Override
    public Set<Map.Entry<String, String>> entrySet() {
        return variables.entrySet();
    }

    @Override
    public @Nullable String get(@Nullable Object name) {
        return variables.get(name);
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return variables.containsKey(name);
    }
}
