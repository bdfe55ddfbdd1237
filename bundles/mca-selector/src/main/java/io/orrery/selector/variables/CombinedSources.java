package io.orrery.selector.variables;

import java.util.List;
import org.apache.commons.configuration2.CompositeConfiguration;
import org.apache.commons.configuration2.MapConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Sources as one configuration. Its values are {@link Assignment}s and not strings, so that each keeps its origin and
 * none is split at commas or searched for {@code ${...}}.
 */
final class CombinedSources {
    private final CompositeConfiguration composite = new CompositeConfiguration();

    CombinedSources(List<Layer> strongestFirst) {
        for (Layer layer : strongestFirst) {
            composite.addConfiguration(new MapConfiguration(layer.assignments()));
        }
    }

    @Nullable
    Assignment strongest(String name) {
        return (Assignment) composite.getProperty(name);
    }
}
