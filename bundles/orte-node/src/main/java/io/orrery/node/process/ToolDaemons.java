package io.orrery.node.process;

import io.orrery.base.RawText;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.Spawn;
import io.orrery.linux.process.Watchdog;
import io.orrery.mca.Settings;
import io.orrery.support.Programs;
import io.orrery.support.Reasons;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The daemons that a debugger has had started beside a job's ranks on this node. */
final class ToolDaemons {
    private final Settings settings;
    private final EventLoop loop;
    private final Watchdog watchdog;
    private final Set<Child> running = new HashSet<>();
    private boolean closed;

    ToolDaemons(Settings settings, EventLoop loop, Watchdog watchdog) {
        this.settings = settings;
        this.loop = loop;
        this.watchdog = watchdog;
    }

    /** It gets the job's environment and directory, and no streams. This blocks. */
    void start(List<String> command) {
        String failure = "cannot start the debugger's daemon " + command.get(0) + ": ";
        Optional<Path> program = Programs.find(command.get(0), settings.environment(), settings.directory());
        if (program.isEmpty()) {
            settings.warn(failure + "there is no such program");
            return;
        }
        try {
            Child child = new Spawn(
                            RawText.of(program.get()),
                            command,
                            settings.environment(),
                            RawText.of(settings.directory()),
                            Collections.nCopies(3, Descriptors.NONE))
                    .start();
            watchdog.guard(child);
            loop.execute(() -> adopt(child));
        } catch (SystemError e) {
            settings.warn(failure + Reasons.of(e));
        }
    }

    private void adopt(Child child) {
        running.add(child);
        child.onExit(loop, exit -> {
            running.remove(child);
            ProcessGroups.signal(child.pid(), Signals.KILL);
            watchdog.release(child.pid());
        });
        if (closed) {
            close();
        }
    }

    /** Call it on the loop. */
    void close() {
        closed = true;
        running.forEach(child -> ProcessGroups.signal(child.pid(), Signals.KILL));
    }
}
