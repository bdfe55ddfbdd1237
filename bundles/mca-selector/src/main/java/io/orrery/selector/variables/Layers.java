package io.orrery.selector.variables;

import io.orrery.mca.Origin;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sources of variables, strongest first. Immutable.
 *
 * <p>Commons Configuration combines them as soon as one is a file. Loading it would slow every cold start, so the
 * command line and the environment on their own are simply searched in turn.
 */
final class Layers {
    static final Layers NONE = new Layers(List.of());

    private final List<Layer> layers = new ArrayList<>();
    private final @Nullable CombinedSources combined;

    Layers(List<Layer> strongestFirst) {
        boolean hasFile = false;
        for (Layer layer : strongestFirst) {
            if (!layer.assignments().isEmpty()) {
                layers.add(layer);
                hasFile |= layer.isFile();
            }
        }
        combined = hasFile ? new CombinedSources(layers) : null;
    }

    /** Returns what the strongest source says of a variable, by any of its names. In one source the primary name wins. */
    @Nullable
    Assignment strongest(Variable<?> variable) {
        Assignment strongest = strongest(variable.name());
        for (Variable.Synonym synonym : variable.synonyms()) {
            Assignment other = strongest(synonym.name());
            if (other != null && (strongest == null || indexOf(other) < indexOf(strongest))) {
                strongest = other;
            }
        }
        return strongest;
    }

    private @Nullable Assignment strongest(String name) {
        if (combined != null) {
            return combined.strongest(name);
        }
        for (Layer layer : layers) {
            Assignment found = layer.assignments().get(name);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** Returns the sources that are weaker than the one that {@link #strongest} took an assignment from. */
    Layers below(Assignment strongest) {
        return new Layers(layers.subList(indexOf(strongest) + 1, layers.size()));
    }

    private int indexOf(Assignment strongest) {
        int index = 0;
        while (!layers.get(index).assignments().containsKey(strongest.name())) {
            index++;
        }
        return index;
    }

    /** Returns these sources and one more, which only the override file beats. */
    Layers with(Assignment strong) {
        boolean hasOverride = !layers.isEmpty() && all().get(0).origin().source() == Origin.Source.OVERRIDE_FILE;
        var more = new ArrayList<>(layers);
        more.add(hasOverride ? 1 : 0, Layer.of(strong));
        return new Layers(more);
    }

    /** Returns every assignment, those of stronger sources first. */
    List<Assignment> all() {
        var all = new ArrayList<Assignment>();
        for (Layer layer : layers) {
            all.addAll(layer.assignments().values());
        }
        return all;
    }
}
