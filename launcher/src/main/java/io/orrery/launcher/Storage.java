package io.orrery.launcher;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.linux.process.PrivateDirectories;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.process.Watchdog;
import io.orrery.support.Reasons;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * The directory where Felix keeps its bundle cache, with a watchdog that removes it if we are killed. The watchdog
 * needs JNA, which takes as long to load as Felix does to start, so both are made on another thread.
 */
final class Storage {
    private final FutureTask<Path> preparation;
    private @Nullable Watchdog watchdog;
    private @Nullable Path directory;

    Storage(Map<String, String> environment) {
        preparation = new FutureTask<>(() -> create(environment));
    }

    /** Makes the directory. A failure is thrown by {@link #await}. */
    void prepare() {
        preparation.run();
    }

    private synchronized Path create(Map<String, String> environment) throws SystemError {
        Path root = PrivateDirectories.temporaryRoot(environment, Caller.directory());
        JnaPaths.cacheIfHomeless(root);
        Path path = root.resolve(PrivateDirectories.newName("felix"));
        watchdog = new Watchdog(List.of(path));
        PrivateDirectories.create(path);
        directory = path;
        return path;
    }

    /** Waits until the directory exists. */
    Path await() throws IOException {
        try {
            return preparation.get();
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof ProblemException problem) {
                throw problem;
            }
            String remedy = e.getCause() instanceof SystemError system
                    ? system.remedy()
                    : "Orrery needs 64-bit Linux 4.18 and glibc 2.28, or later";
            throw new ProblemException("cannot start on this system", Reasons.of(requireNonNull(e.getCause())), remedy);
        }
    }

    synchronized void remove() {
        if (directory != null && watchdog != null) {
            PrivateDirectories.remove(directory);
            watchdog.close();
        }
    }

    /** Ends the process without stopping the framework, which would take longer than a short job. */
    synchronized void removeAndExit(int status) {
        if (directory == null || watchdog == null) {
            Runtime.getRuntime().halt(status);
            return;
        }
        PrivateDirectories.remove(directory);
        // After a signal, Felix may still be writing there, and the watchdog must have the last word.
        if (!Thread.currentThread().isDaemon() && Files.notExists(directory)) {
            watchdog.close();
        }
        ThisProcess.exit(status);
    }
}
