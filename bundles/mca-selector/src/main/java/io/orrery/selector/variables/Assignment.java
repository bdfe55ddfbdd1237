package io.orrery.selector.variables;

import io.orrery.mca.Origin;

/**
 * A value as one source wrote it.
 *
 * @param lenient whether it is from Open MPI's sources, where a mistake gets a warning and does not stop the job
 */
public record Assignment(String name, String text, Origin origin, boolean lenient) {
    boolean isFromFile() {
        return origin.source() == Origin.Source.FILE || origin.source() == Origin.Source.OVERRIDE_FILE;
    }
}
