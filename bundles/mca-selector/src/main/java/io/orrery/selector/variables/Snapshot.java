package io.orrery.selector.variables;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Origin;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.AssignmentKeys;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Settings as a stack of sources, strongest first. A value is resolved, and checked, when it is asked for. */
public final class Snapshot implements Settings {
    /** A value, and the assignment that gave it unless it is the default. */
    public record Resolved<T>(T value, @Nullable Assignment assignment) {}

    private final JobContext context;
    private final Layers layers;
    private final Map<String, String> exports;

    Snapshot(JobContext context, Layers layers, Map<String, String> exports) {
        this.context = context;
        this.layers = layers;
        this.exports = Collections.unmodifiableMap(exports);
    }

    @Override
    public <T> T get(Variable<T> variable) {
        return resolve(variable).value();
    }

    @Override
    public Origin origin(Variable<?> variable) {
        Assignment assignment = resolve(variable).assignment();
        return assignment == null ? new Origin(Origin.Source.DEFAULT, "") : assignment.origin();
    }

    /** Returns the strongest value that counts: one that is ignored, with a warning, leaves the weaker sources their say. */
    public <T> Resolved<T> resolve(Variable<T> variable) {
        Layers rest = layers;
        for (Assignment assignment; (assignment = rest.strongest(variable)) != null; rest = rest.below(assignment)) {
            T value = isIgnored(variable, assignment) ? null : parse(variable, assignment);
            if (value != null) {
                warnIfDeprecated(variable, assignment);
                if (assignment.origin().source() == Origin.Source.OVERRIDE_FILE) {
                    warnIfOverridden(variable, assignment);
                }
                return new Resolved<>(value, assignment);
            }
        }
        return new Resolved<>(variable.defaultValue(), null);
    }

    private boolean isIgnored(Variable<?> variable, Assignment assignment) {
        String why;
        if (variable.has(Variable.Flag.DEFAULT_ONLY)) {
            why = "it cannot be set";
        } else if (variable.has(Variable.Flag.ENVIRONMENT_ONLY) && assignment.isFromFile()) {
            why = "it cannot be set in a file";
        } else {
            return false;
        }
        warn("ignored " + assignment.name() + " from " + assignment.origin().describe() + ": " + why);
        return true;
    }

    private <T> @Nullable T parse(Variable<T> variable, Assignment assignment) {
        String text = assignment.text();
        if (variable.defaultValue() instanceof String) {
            String home = context.home() + "/";
            text = (text.startsWith("~/") ? home + text.substring(2) : text).replace(":~/", ":" + home);
        } else if (assignment.isFromFile()) {
            text = text.toLowerCase(Locale.ROOT);
        }
        try {
            return variable.type().parse(text);
        } catch (IllegalArgumentException e) {
            String cause =
                    "'" + assignment.text() + "', from " + assignment.origin().describe()
                            + (variable.type().name().equals("string")
                                    ? ": " + e.getMessage()
                                    : ", is not a valid " + variable.type().name());
            if (assignment.isFromFile() && (text.contains("#") || text.contains("//") || text.contains("\""))) {
                cause += "; in a parameter file, quotes and comments after the = are part of the value";
            }
            context.reject(
                    new Problem(
                            Headline.INVALID_VALUE.with(assignment.name()),
                            cause,
                            "use " + variable.type().legalValues()),
                    assignment.lenient());
            return null;
        }
    }

    private void warnIfDeprecated(Variable<?> variable, Assignment assignment) {
        String deprecated =
                assignment.name() + ", set in " + assignment.origin().describe() + ", is deprecated";
        if (variable.has(Variable.Flag.DEPRECATED)) {
            warn(deprecated);
            return;
        }
        for (Variable.Synonym synonym : variable.synonyms()) {
            if (synonym.name().equals(assignment.name()) && synonym.flags().contains(Variable.Flag.DEPRECATED)) {
                warn(deprecated + "; use " + variable.name());
            }
        }
    }

    private void warnIfOverridden(Variable<?> variable, Assignment override) {
        if (variable.name().equals(BaseVariables.SUPPRESS_OVERRIDE_WARNING.name())
                || get(BaseVariables.SUPPRESS_OVERRIDE_WARNING)) {
            return;
        }
        Layers rest = layers.below(override);
        for (Assignment weaker; (weaker = rest.strongest(variable)) != null; rest = rest.below(weaker)) {
            warn("ignored " + weaker.name() + " from " + weaker.origin().describe() + ": the override "
                    + override.origin().describe() + " fixes it");
        }
    }

    @Override
    public <T> Settings with(Variable<T> variable, T value) {
        Origin origin = origin(variable);
        if (!variable.isSettable() || origin.source() == Origin.Source.OVERRIDE_FILE) {
            String cause =
                    variable.isSettable() ? "the override " + origin.describe() + " fixes it" : "it is read-only";
            throw new ProblemException(Headline.FIXED_VARIABLE.with(variable.name()), cause, "");
        }
        var assignment = new Assignment(
                variable.name(), variable.type().format(value), new Origin(Origin.Source.API, ""), false);
        return new Snapshot(context, layers.with(assignment), exports);
    }

    @Override
    public Map<String, String> environment() {
        return context.environment();
    }

    @Override
    public Path directory() {
        return context.directory();
    }

    @Override
    public Optional<Path> installation() {
        return context.installation();
    }

    @Override
    public Map<String, String> exports() {
        return exports;
    }

    @Override
    public Map<String, String> assignments() {
        var strongest = new LinkedHashMap<String, String>();
        var seen = new HashSet<String>();
        for (Assignment assignment : layers.all()) {
            if (seen.add(assignment.name())) {
                strongest.put(
                        AssignmentKeys.of(assignment.name(), assignment.lenient(), assignment.isFromFile()),
                        assignment.text());
            }
        }
        return strongest;
    }

    /** The inverse of {@link #assignments}. Each name gets a layer, so that a synonym from a stronger source still wins. */
    public static Snapshot restore(Map<String, String> assignments, JobContext context) {
        var layers = new ArrayList<Layer>();
        assignments.forEach((key, text) -> {
            Origin origin = AssignmentKeys.isFromFile(key)
                    ? new Origin(Origin.Source.FILE, "on the launcher's node")
                    : new Origin(Origin.Source.COMMAND_LINE, "");
            layers.add(
                    Layer.of(new Assignment(AssignmentKeys.nameOf(key), text, origin, AssignmentKeys.isLenient(key))));
        });
        return new Snapshot(context, new Layers(layers), Map.of());
    }

    @Override
    public void warn(String message) {
        context.warn(message);
    }

    public JobContext context() {
        return context;
    }
}
