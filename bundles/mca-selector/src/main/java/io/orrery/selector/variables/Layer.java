package io.orrery.selector.variables;

import java.util.Map;

/**
 * All that one source assigns, by name.
 *
 * @param isFile whether Commons Configuration has read it from a file
 */
record Layer(Map<String, Assignment> assignments, boolean isFile) {
    static Layer of(Assignment only) {
        return new Layer(Map.of(only.name(), only), false);
    }
}
