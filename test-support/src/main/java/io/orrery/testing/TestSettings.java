package io.orrery.testing;

import io.orrery.mca.Settings;
import io.orrery.selector.variables.JobContext;
import io.orrery.selector.variables.Snapshot;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The selector's real settings, made without reading any file. */
public final class TestSettings {
    private TestSettings() {}

    public static Settings of(Map<String, String> variables, Map<String, String> environment, Path directory) {
        return Snapshot.restore(variables, new JobContext(environment, directory, Optional.empty(), warning -> {}));
    }

    public static Settings of(Map<String, String> variables, Map<String, String> environment) {
        return of(variables, environment, Path.of("/"));
    }

    public static Settings inEnvironment(Map<String, String> environment) {
        return of(Map.of(), environment);
    }
}
