package io.orrery.selector.variables;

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

/** The environment and directory of whoever asked for a job, and where their warnings go. */
public final class JobContext {
    private final Map<String, String> environment;
    private final Path directory;
    private final Optional<Path> installation;
    private final Consumer<String> warnings;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    public JobContext(
            Map<String, String> environment, Path directory, Optional<Path> installation, Consumer<String> warnings) {
        this.environment = Collections.unmodifiableMap(new LinkedHashMap<>(environment));
        this.directory = directory;
        this.installation = installation;
        this.warnings = warnings;
    }

    /** Returns the same job's context under an installation. */
    public JobContext installedIn(Path home) {
        return new JobContext(environment, directory, Optional.of(home), this::warn);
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

    public Path inHome(String name) {
        return RawText.resolve(directory, home() + "/" + name);
    }

    synchronized void warn(String message) {
        if (warned.add(message)) {
            warnings.accept(message);
        }
    }

    /** A mistake stops the job, unless it is in one of Open MPI's sources. */
    public void reject(Problem problem, boolean lenient) {
        if (!lenient) {
            throw new ProblemException(problem);
        }
        warn("ignored: " + problem.summary());
    }
}
