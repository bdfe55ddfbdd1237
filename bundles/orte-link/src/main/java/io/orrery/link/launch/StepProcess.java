package io.orrery.link.launch;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.daemon.DebugLog;
import io.orrery.daemon.Network;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.Spawn;
import io.orrery.linux.process.Watchdog;
import io.orrery.mca.Settings;
import io.orrery.plm.Step;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One running ssh, srun or aprun, and the last of what it has said. Confined to the event loop. */
final class StepProcess {
    private static final int QUOTED_LINES = 12;
    private static final int MAX_LINE_CHARACTERS = 1000;

    final Step step;
    final List<Integer> daemons;
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final DebugLog debug;
    private final boolean shown;
    private final Child child;
    private final Deque<String> said = new ArrayDeque<>();
    private String unfinished = "";
    private Child.@Nullable Exit exit;
    private @Nullable Problem componentFault;

    /** @param onTrouble runs when it exits, and when it says that a daemon has */
    StepProcess(
            EventLoop loop,
            Step step,
            List<String> command,
            List<Integer> daemons,
            byte[] input,
            Settings settings,
            Watchdog watchdog,
            Consumer<StepProcess> onTrouble)
            throws SystemError {
        this.step = step;
        this.daemons = daemons;
        debug = new DebugLog(settings);
        shown = debug.staysAttached();
        Path directory = settings.directory();
        // Unlike a pipe, it gives the whole ticket to each reader that opens /dev/stdin.
        int in = Descriptors.inMemory(input);
        int outEnd = Descriptors.NONE;
        Conduit fromChild;
        try {
            Descriptors.Ends out = Descriptors.pipeFromChild();
            outEnd = out.theirs();
            fromChild = new Conduit(loop, out.ours(), bytes -> {
                if (hear(RawText.decode(bytes))) {
                    onTrouble.accept(this);
                }
            });
            fromChild.setReading(true);
            // In a session of its own it has no terminal to stop at with a prompt, and Ctrl-C is ours to pass on.
            child = new Spawn(
                            command.get(0),
                            command,
                            step.environment(),
                            !settings.get(Network.STARTS_IN_ROOT) && Files.isDirectory(directory)
                                    ? RawText.of(directory)
                                    : "/",
                            List.of(in, outEnd, outEnd))
                    .startInOwnSession();
        } finally {
            Descriptors.close(in);
            Descriptors.close(outEnd);
        }
        watchdog.guard(child);
        child.onExit(loop, how -> {
            exit = how;
            watchdog.release(child.pid());
            fromChild.drain();
            fromChild.close();
            hear("\n");
            onTrouble.accept(this);
            ended.complete(null);
        });
    }

    /** Returns whether it reported a daemon's exit. */
    private boolean hear(String text) {
        String[] lines = (unfinished + text).split("\n", -1);
        boolean reportsExit = false;
        for (int i = 0; i < lines.length; i++) {
            unfinished = lines[i].substring(0, Math.min(lines[i].length(), MAX_LINE_CHARACTERS));
            if (i < lines.length - 1 && !unfinished.isBlank()) {
                // A daemon's own message is quoted, and must not read as a second error of ours.
                said.add(unfinished.stripTrailing().replace("orrery: error: ", ""));
                if (shown) {
                    debug.relay(lines[i]);
                }
                reportsExit |= isTrouble(unfinished);
            }
        }
        while (said.size() > QUOTED_LINES) {
            said.remove();
        }
        return reportsExit;
    }

    /** A component that throws here fails the launch, if that still goes on, and is not asked again. */
    private boolean isTrouble(String line) {
        try {
            return componentFault == null && step.reportsExit().test(line);
        } catch (ProblemException e) {
            componentFault = e.problem();
            return true;
        }
    }

    Optional<Problem> componentFault() {
        return Optional.ofNullable(componentFault);
    }

    boolean hasSaid(String words) {
        return said.stream().anyMatch(line -> line.contains(words));
    }

    boolean hasExited() {
        return exit != null;
    }

    String program() {
        String path = step.command().get(0);
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** Returns how it ended and what it said; empty if there is nothing to tell. */
    String testimony() {
        String how = exit == null
                ? ""
                : exit.signal() != 0
                        ? " died of " + Signals.describe(exit.signal())
                        : " exited with status " + exit.code();
        String quote = said.isEmpty() ? "" : (how.isEmpty() ? "" : " and") + " said:\n" + String.join("\n", said);
        return (how + quote).isEmpty() ? "" : program() + how + quote;
    }

    void signal(int signal) {
        if (exit == null) {
            ProcessGroups.signal(child.pid(), signal);
        }
    }
}
