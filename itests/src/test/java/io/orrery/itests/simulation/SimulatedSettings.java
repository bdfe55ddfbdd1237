package io.orrery.itests.simulation;

import io.orrery.mca.Origin;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Variables that have no source but a map. */
record SimulatedSettings(Map<String, String> assignments, Consumer<String> warnings) implements Settings {
    /** Given to the jobs to which anything may happen. The others behave, and must succeed. */
    static final String FAULTY = "simulation_faulty";

    static boolean isFaulty(Settings settings) {
        return settings.assignments().containsKey(FAULTY);
    }

    @Override
    public <T> T get(Variable<T> variable) {
        String given = assignments.get(variable.name());
        return given == null ? variable.defaultValue() : variable.type().parse(given);
    }

    @Override
    public Origin origin(Variable<?> variable) {
        return new Origin(assignments.containsKey(variable.name()) ? Origin.Source.API : Origin.Source.DEFAULT, "");
    }

    @Override
    public <T> Settings with(Variable<T> variable, T value) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Map<String, String> environment() {
        return Map.of();
    }

    @Override
    public Path directory() {
        return Path.of("/");
    }

    @Override
    public Optional<Path> installation() {
        return Optional.empty();
    }

    @Override
    public Map<String, String> exports() {
        return Map.of();
    }

    @Override
    public void warn(String message) {
        warnings.accept(message);
    }
}
