package io.orrery.selector;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Where a job was asked for, and how to reach whoever asked. */
final class Surroundings {
    private final Map<String, String> environment;
    private final Path directory;
    private final Optional<Path> installation;
    private final Consumer<String> warnings;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    Surroundings(
            Map<String, String> environment, Path directory, Optional<Path> installation, Consumer<String> warnings) {
        this.environment = Collections.unmodifiableMap(new LinkedHashMap<>(environment));
        this.directory = directory;
        this.installation = installation;
        this.warnings = warnings;
    }

    Map<String, String> environment() {
        return environment;
    }

    Path directory() {
        return directory;
    }

    Optional<Path> installation() {
        return installation;
    }

    String home() {
        return environment.getOrDefault("HOME", System.getProperty("user.home", "/"));
    }

    Path inHome(String name) {
        return RawText.resolve(directory, home() + "/" + name);
    }

    synchronized void warn(String message) {
        if (warned.add(message)) {
            warnings.accept(message);
        }
    }

    /** A mistake stops the job, unless it is in one of Open MPI's sources. */
    void reject(Problem problem, boolean lenient) {
        if (!lenient) {
            throw new ProblemException(problem);
        }
        warn("ignored: " + problem.summary());
    }
}
