package io.orrery.dvm.remote;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.headline.Headline;
import io.orrery.mca.Origin;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.AssignmentKeys;
import io.orrery.support.VariableNames;
import io.orrery.support.json.JsonObject;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Settings that were read in another process. The selector restores their values, as it does on a node. Origins, exports and paths are copied. */
final class CopiedSettings implements Settings {
    /** Forced on while the values are restored. Otherwise the selector would load the job's own components into the connected program. */
    private static final Variable<Boolean> BUILT_IN_ONLY = Variable.flag(
                    VariableNames.MCA_BASE_COMPONENT_DISABLE_DLOPEN, "")
            .inScope(Variable.Scope.LOCAL)
            .with(Variable.Flag.SETTABLE);

    private final JsonObject json;
    private final Settings values;
    private final Map<String, Origin> origins;

    private CopiedSettings(JsonObject json, Settings values, Map<String, Origin> origins) {
        this.json = json;
        this.values = values;
        this.origins = origins;
    }

    static JsonObject write(Settings settings) {
        Map<String, String> assignments = settings.assignments();
        var origins = new JsonObject();
        for (String key : assignments.keySet()) {
            String name = AssignmentKeys.nameOf(key);
            Origin origin = settings.origin(Variable.string(name, ""));
            origins.put(name, new JsonObject().put("source", origin.source()).put("detail", origin.detail()));
        }

        return new JsonObject()
                .put("assignments", JsonObject.of(assignments))
                .put("origins", origins)
                .put("built_in_only", settings.get(BUILT_IN_ONLY))
                .put("environment", JsonObject.of(settings.environment()))
                .put("directory", RawText.of(settings.directory()))
                .put("installation", settings.installation().map(RawText::of).orElse(null))
                .put("exports", JsonObject.of(settings.exports()));
    }

    static Settings read(JsonObject json, Selector selector, Consumer<String> warnings) {
        var assignments = new LinkedHashMap<>(Map.of(BUILT_IN_ONLY.name(), "true"));
        json.object("assignments").toTexts().forEach(assignments::putIfAbsent);
        Settings values = selector.restore(
                assignments,
                Collections.unmodifiableMap(json.object("environment").toTexts()),
                pathOf(json.text("directory")),
                warnings);
        var origins = new HashMap<String, Origin>();
        for (String name : json.object("origins").names()) {
            JsonObject origin = json.object("origins").object(name);
            origins.put(name, new Origin(origin.constant("source", Origin.Source.class), origin.text("detail")));
        }
        return new CopiedSettings(json, values.with(BUILT_IN_ONLY, json.flag("built_in_only")), origins);
    }

    private static Path pathOf(String text) {
        return RawText.resolve(Path.of("/"), text);
    }

    @Override
    public <T> T get(Variable<T> variable) {
        return values.get(variable);
    }

    @Override
    public Origin origin(Variable<?> variable) {
        return variable.names().stream()
                .filter(name -> origins.containsKey(name) && values.isSet(variable))
                .map(name -> requireNonNull(origins.get(name)))
                .min(Comparator.comparing(Origin::source))
                .orElse(new Origin(Origin.Source.DEFAULT, ""));
    }

    @Override
    public <T> Settings with(Variable<T> variable, T value) {
        Origin origin = origin(variable);
        if (origin.source() == Origin.Source.OVERRIDE_FILE) {
            throw new ProblemException(
                    Headline.FIXED_VARIABLE.with(variable.name()),
                    "the override " + origin.describe() + " fixes it",
                    "");
        }
        var changed = new HashMap<>(origins);
        changed.put(variable.name(), new Origin(Origin.Source.API, ""));
        return new CopiedSettings(json, values.with(variable, value), changed);
    }

    @Override
    public Map<String, String> environment() {
        return values.environment();
    }

    @Override
    public Path directory() {
        return values.directory();
    }

    @Override
    public Optional<Path> installation() {
        return json.has("installation") ? Optional.of(pathOf(json.text("installation"))) : Optional.empty();
    }

    @Override
    public Map<String, String> exports() {
        return json.object("exports").toTexts();
    }

    @Override
    public Map<String, String> assignments() {
        return values.assignments();
    }

    @Override
    public void warn(String message) {
        values.warn(message);
    }
}
