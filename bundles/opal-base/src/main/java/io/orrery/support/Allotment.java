package io.orrery.support;

import java.util.List;
import java.util.Map;

/**
 * What a rank is given besides its CPUs. Placement makes it, and the rank's node applies it.
 *
 * @param gpus the names of its own
 * @param variables for its environment
 * @param defaults for its environment, unless the user has set them
 */
public record Allotment(
        List<String> gpus, MemoryPolicy memory, Map<String, String> variables, Map<String, String> defaults) {
    public static final Allotment NONE = new Allotment(List.of(), MemoryPolicy.INHERITED, Map.of(), Map.of());

    public void applyTo(Map<String, String> environment) {
        if (variables.containsKey(GpuVariables.OWN_VARIABLE)) {
            // A second list would count within the first, and hide the GPU again.
            environment.keySet().removeAll(GpuVariables.LISTS);
        }
        environment.putAll(variables);
        for (Map.Entry<String, String> variable : defaults.entrySet()) {
            environment.putIfAbsent(variable.getKey(), variable.getValue());
        }
    }
}
