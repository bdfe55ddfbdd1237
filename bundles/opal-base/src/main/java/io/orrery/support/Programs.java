package io.orrery.support;

import io.orrery.base.RawText;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds programs as a shell does. */
public final class Programs {
    private static final String DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

    private Programs() {}

    /** Returns the places where a bare name is sought: the entries of the environment's PATH, in order. */
    public static List<Path> candidates(String name, Map<String, String> environment, Path directory) {
        var places = new ArrayList<Path>();
        for (String entry : environment.getOrDefault("PATH", DEFAULT_PATH).split(":", -1)) {
            places.add(RawText.resolve(directory, entry.isEmpty() ? name : entry + "/" + name));
        }
        return places;
    }

    /** Returns the executable file that a name or a path stands for. */
    public static Optional<Path> find(String name, Map<String, String> environment, Path directory) {
        for (Path place : name.contains("/")
                ? List.of(RawText.resolve(directory, name))
                : candidates(name, environment, directory)) {
            if (isRunnable(place)) {
                return Optional.of(place);
            }
        }
        return Optional.empty();
    }

    /** As {@link #find}, and then looks in the directory that an environment variable names. */
    public static Optional<Path> findOnPathOrIn(
            String variable, String name, Map<String, String> environment, Path directory) {
        Optional<Path> onPath = find(name, environment, directory);
        String other = environment.get(variable);
        return onPath.isPresent() || other == null ? onPath : find(other + "/" + name, environment, directory);
    }

    public static boolean isRunnable(Path file) {
        // In this order, since the second makes an exception for a missing file.
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }
}
