package io.orrery.linux.process;

import static io.orrery.linux.libc.Libc.GLIBC;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.base.RawText;
import io.orrery.linux.SystemError;
import io.orrery.linux.libc.Libc;
import io.orrery.support.Programs;
import io.orrery.support.Workers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stands in for the actions of posix_spawn that glibc 2.28 lacks. */
final class OldGlibc {
    /** For the descriptors that other threads open while a start is being prepared. */
    private static final int DESCRIPTOR_MARGIN = 128;

    private static final Pattern TABLE_SIZE = Pattern.compile("^FDSize:\\s*(\\d+)", Pattern.MULTILINE);

    /** Starts a process in the calling thread's directory. */
    interface Starter {
        Child start(Spawn process) throws SystemError;
    }

    private OldGlibc() {}

    /**
     * Returns a number above every open descriptor. Ours close on exec, but those of the JDK, of a host and of our
     * parent do not.
     */
    static int descriptorBound() {
        long limit = ThisProcess.descriptorLimit();
        try {
            Matcher size = TABLE_SIZE.matcher(Files.readString(Path.of("/proc/self/status"), ISO_8859_1));
            return (int) (size.find() ? Math.min(limit, Long.parseLong(size.group(1)) + DESCRIPTOR_MARGIN) : limit);
        } catch (IOException noDescriptorLeft) {
            return (int) limit;
        }
    }

    /**
     * Gives the calling thread a working directory of its own, for the child to inherit. No other thread is moved, or
     * held up if the directory is on a dead mount.
     */
    static Child startInDirectory(Spawn process, Starter starter) throws SystemError {
        if (!Limits.detachUmask()) {
            return starter.start(isCurrent(process.directory()) ? process : behindEnv(process));
        }
        Libc.check("chdir", GLIBC.chdir(Libc.cString(process.directory())));
        try {
            return starter.start(process);
        } finally {
            // An idle thread must not keep a mount busy.
            GLIBC.chdir(Libc.cString("/"));
        }
    }

    private static boolean isCurrent(String directory) {
        try {
            return RawText.of(Files.readSymbolicLink(Path.of("/proc/self/cwd"))).equals(directory);
        } catch (IOException e) {
            return false;
        }
    }

    /** For a container whose filter forbids unshare. A shell could change the directory too, but also the variables. */
    private static Spawn behindEnv(Spawn process) {
        Path directory = RawText.resolve(Path.of("/"), process.directory());
        String typed = process.arguments().get(0);
        // env seeks the program again. Where it will find the same one, argv[0] stays as it was typed.
        boolean sameFile = Programs.find(typed, process.environment(), directory)
                .equals(Optional.of(RawText.resolve(directory, process.program())));
        String program = sameFile ? typed : process.program();
        var words = new ArrayList<>(List.of("env", "-C", process.directory(), "--"));
        if (program.contains("=")) {
            // env would take it for a variable.
            words.addAll(List.of("/usr/bin/nice", "-n", "0", "--"));
        }
        words.add(program);
        words.addAll(process.arguments().subList(1, process.arguments().size()));
        return new Spawn("/usr/bin/env", words, process.environment(), process.directory(), process.descriptors());
    }

    /** Spares a thread that may be a host's the loss of its directory. The new one inherits its binding and umask. */
    static Child onNewThread(Callable<Child> start) throws SystemError {
        var started = new CompletableFuture<Child>();
        Workers.daemon("orrery-spawn-once", () -> {
                    try {
                        started.complete(start.call());
                    } catch (Throwable e) {
                        started.completeExceptionally(e);
                    }
                })
                .start();
        try {
            // As posix_spawn does, this ignores an interrupt, which would leave a child that nobody knows.
            return started.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof SystemError error) {
                throw error;
            }
            throw e;
        }
    }
}
