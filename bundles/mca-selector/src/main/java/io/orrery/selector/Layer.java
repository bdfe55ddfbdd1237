package io.orrery.selector;

import io.orrery.mca.Variable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that one source assigns, by name. */
record Layer(Map<String, Assignment> assignments) {
    /** Within one source the primary name wins. */
    @Nullable
    Assignment find(Variable<?> variable) {
        if (assignments.isEmpty()) {
            return null;
        }
        for (String name : variable.names()) {
            Assignment found = assignments.get(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }
}
