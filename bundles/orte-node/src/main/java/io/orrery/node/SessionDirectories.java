package io.orrery.node;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.linux.PrivateDirectories;
import io.orrery.linux.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The node's private directories. Each is made when a job first needs it. Safe from any thread. */
final class SessionDirectories {
    static final Variable<String> BASE = Variable.string(
                    "orte_tmpdir_base", "Where session directories go. Default: TMPDIR, TEMP, TMP or /tmp")
            .inScope(Variable.Scope.ALL_EQ)
            .with(Variable.Flag.PER_DVM);

    private static final Path SHARED_MEMORY = Path.of("/dev/shm");

    private final Path temporary;
    private final Path sharedMemory;
    private final Set<Path> created = new HashSet<>();

    SessionDirectories(Settings settings) {
        String base = settings.get(BASE);
        Path root = base.isEmpty()
                ? PrivateDirectories.temporaryRoot(settings.environment(), settings.directory())
                : RawText.resolve(settings.directory(), base);
        if (!Files.isDirectory(root) || !Files.isWritable(root)) {
            throw new ProblemException(
                    "cannot keep session directories in " + root + " on " + ThisProcess.hostName(),
                    "it is not a directory that you can write to",
                    "set TMPDIR or " + BASE + " to one that is");
        }
        temporary = root.resolve(PrivateDirectories.newName("session"));
        sharedMemory =
                (Files.isWritable(SHARED_MEMORY) ? SHARED_MEMORY : root).resolve(PrivateDirectories.newName("shm"));
    }

    List<Path> roots() {
        return List.of(temporary, sharedMemory);
    }

    Path temporary(int job) {
        return create(temporary, job);
    }

    Path sharedMemory(int job) {
        return create(sharedMemory, job);
    }

    private synchronized Path create(Path root, int job) {
        Path directory = root.resolve(Integer.toString(job));
        for (Path path : List.of(root, directory)) {
            if (!created.contains(path)) {
                PrivateDirectories.create(path);
                created.add(path);
            }
        }
        return directory;
    }

    synchronized void remove(int job) {
        for (Path root : roots()) {
            remove(root.resolve(Integer.toString(job)));
        }
    }

    synchronized void removeAll() {
        for (Path root : roots()) {
            remove(root);
        }
    }

    private void remove(Path directory) {
        if (created.remove(directory)) {
            PrivateDirectories.remove(directory);
        }
    }
}
