package io.orrery.node.session;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.daemon.DebugLog;
import io.orrery.headline.Headline;
import io.orrery.linux.process.PrivateDirectories;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The node's private directories. Each is made when a job first needs it. Safe from any thread. */
public final class SessionDirectories {
    private static final Variable<String> BASE = base(
            "orte_tmpdir_base",
            "Where session directories go. Default: the first usable one of TMPDIR, TEMP, TMP, /tmp, /var/tmp and /dev/shm");
    private static final Variable<String> LOCAL_BASE =
            base("orte_local_tmpdir_base", "Where they go on the launcher's node");
    private static final Variable<String> REMOTE_BASE =
            base("orte_remote_tmpdir_base", "Where they go on the other nodes");
    private static final Variable<String> FORBIDDEN = Variable.string(
                    "orte_no_session_dirs",
                    "Refuse to start if the path of session directories begins with one of these, separated by commas")
            .inScope(Variable.Scope.ALL)
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Boolean> CREATE = Variable.of(
                    "orte_create_session_dirs",
                    ValueType.BOOL,
                    true,
                    "If false, Orrery makes no session directory, and does not remove one that an MPI library makes")
            .inScope(Variable.Scope.ALL)
            .with(Variable.Flag.PER_DVM);
    public static final List<Variable<?>> VARIABLES = List.of(BASE, LOCAL_BASE, REMOTE_BASE, FORBIDDEN, CREATE);

    private static final Path SHARED_MEMORY = Path.of("/dev/shm");

    private final Path temporary;
    private final Path sharedMemory;
    private final boolean create;
    private final DebugLog debug;
    private final Set<Path> created = ConcurrentHashMap.newKeySet();

    public SessionDirectories(Settings settings, boolean besideHead) {
        Path root = root(settings, besideHead);
        create = settings.get(CREATE);
        debug = new DebugLog(settings);
        temporary = root.resolve(PrivateDirectories.newName("session"));
        sharedMemory =
                (Files.isWritable(SHARED_MEMORY) ? SHARED_MEMORY : root).resolve(PrivateDirectories.newName("shm"));
    }

    private static Variable<String> base(String name, String help) {
        return Variable.string(name, help).inScope(Variable.Scope.ALL_EQ).with(Variable.Flag.PER_DVM);
    }

    /** @throws ProblemException if the variables conflict, or it cannot be used */
    public static Path root(Settings settings, boolean besideHead) {
        if (!settings.get(BASE).isEmpty() && !(settings.get(LOCAL_BASE) + settings.get(REMOTE_BASE)).isEmpty()) {
            throw new ProblemException(
                    Headline.CONFLICT.with(BASE, settings.get(LOCAL_BASE).isEmpty() ? REMOTE_BASE : LOCAL_BASE),
                    "it already names the directory for all nodes",
                    "set only " + BASE + ", or only " + LOCAL_BASE + " and " + REMOTE_BASE);
        }
        String base = settings.get(BASE) + settings.get(besideHead ? LOCAL_BASE : REMOTE_BASE);
        Path root = base.isEmpty()
                ? PrivateDirectories.temporaryRoot(settings.environment(), settings.directory())
                : RawText.resolve(settings.directory(), base);
        String what = Headline.BAD_SESSION_ROOT.with(root + " on " + ThisProcess.hostName());
        for (String prefix : settings.get(FORBIDDEN).split(",")) {
            if (!prefix.isBlank() && RawText.of(root.normalize()).startsWith(prefix.strip())) {
                throw new ProblemException(
                        what,
                        FORBIDDEN + " rules out " + prefix.strip(),
                        "set TMPDIR or " + BASE + " to another directory");
            }
        }
        if (!Files.isDirectory(root) || !Files.isWritable(root)) {
            throw new ProblemException(
                    what, "it is not a directory that you can write to", "set TMPDIR or " + BASE + " to one that is");
        }
        return root;
    }

    public List<Path> roots() {
        return List.of(temporary, sharedMemory);
    }

    Path temporary(int job) {
        return create(temporary, job);
    }

    Optional<Path> sharedMemoryPath(int job) {
        return create ? Optional.of(sharedMemory.resolve(Integer.toString(job))) : Optional.empty();
    }

    Path sharedMemory(int job) {
        return create(sharedMemory, job);
    }

    private synchronized Path create(Path root, int job) {
        Path directory = root.resolve(Integer.toString(job));
        if (!create) {
            // Still a path of its own, because Open MPI 4 deletes all that is in the one that it is given.
            return directory;
        }
        for (Path path : List.of(root, directory)) {
            // A node outlives many jobs, and meanwhile anybody may tidy up the place where its root is.
            if (!created.contains(path) || (path.equals(root) && Files.notExists(root))) {
                PrivateDirectories.create(path);
                created.add(path);
                trace("created", path);
            }
        }
        return directory;
    }

    /** It takes no lock, since what a job has left there can take any time to remove. */
    void remove(int job) {
        for (Path root : roots()) {
            remove(root.resolve(Integer.toString(job)));
        }
    }

    public void removeAll() {
        for (Path root : roots()) {
            remove(root);
        }
    }

    private void remove(Path directory) {
        if (created.remove(directory)) {
            PrivateDirectories.remove(directory);
            trace("removed", directory);
        }
    }

    private void trace(String what, Path directory) {
        if (debug.tracesStates()) {
            debug.log(what + " the session directory " + RawText.of(directory));
        }
    }
}
