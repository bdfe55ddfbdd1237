package io.orrery.node.process;

import static java.util.Objects.requireNonNull;

import io.orrery.linux.Signals;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.node.streams.RankStreams;
import io.orrery.protocol.Launch;
import io.orrery.support.JobGuard;
import io.orrery.wireup.RankSetup;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One run of a rank, as a child of this process. */
final class LinuxRank implements RankProcess {
    record Identity(int job, Launch launch, int rank, int restarts) {}

    private enum State {
        NEW,
        /** A spawner's thread has the child's descriptors and environment, so the loop leaves those alone. */
        SPAWNING,
        SPAWNED,
        CLOSED
    }

    private final Identity identity;
    private final Executable program;
    private final RankStreams streams;
    private final LinuxProcesses.Shared shared;
    private final JobGuard guard;
    private Map<String, String> environment = Map.of();
    private State state = State.NEW;
    private Spawner.@Nullable Attempt attempt;
    private int pid;

    LinuxRank(
            Identity identity, Executable program, RankStreams streams, LinuxProcesses.Shared shared, JobGuard guard) {
        this.identity = identity;
        this.program = program;
        this.streams = streams;
        this.shared = shared;
        this.guard = guard;
    }

    @Override
    public Map<String, String> open() {
        environment = RankEnvironment.of(
                program, identity.job(), identity.launch(), shared.topology(), identity.rank(), identity.restarts());
        streams.openStandard();
        return environment;
    }

    @Override
    public RankSetup.Socket connect(String variable, Consumer<byte[]> receiver) {
        if (state != State.NEW) {
            throw new IllegalStateException("a rank can get a socket only while it is prepared");
        }
        environment.put(variable, Integer.toString(streams.childEnds().size()));
        return streams.openSocket(receiver);
    }

    @Override
    public void start(IntConsumer started, Consumer<Child.Exit> exited) {
        Launch launch = identity.launch();
        var request = new Spawner.Request(
                program,
                environment,
                streams.childEnds(),
                launch.cpusOf(identity.rank()),
                launch.allotmentOf(identity.rank()).memory(),
                launch.limits().umask());
        // Past the guard's own queue, because a start that was given up can return after the job has ended.
        attempt = shared.spawner()
                .submit(
                        request,
                        (child, failure) -> shared.loop()
                                .execute(() -> guard.run(() -> onSpawned(child, failure, started, exited))));
        state = State.SPAWNING;
        environment = Map.of();
    }

    private void onSpawned(
            @Nullable Child child,
            @Nullable RuntimeException failure,
            IntConsumer started,
            Consumer<Child.Exit> exited) {
        streams.closeChildEnds();
        if (state == State.CLOSED) {
            if (child != null) {
                ProcessGroups.signal(child.pid(), Signals.KILL);
                child.onExit(shared.loop(), exit -> shared.watchdog().release(child.pid()));
            }
            return;
        }
        state = State.SPAWNED;
        pid = child == null ? 0 : child.pid();
        guard.defer(() -> started.accept(pid));
        if (failure != null) {
            throw failure;
        }
        if (child != null) {
            child.onExit(shared.loop(), exit -> {
                guard.run(streams::drainSockets);
                guard.execute(() -> exited.accept(exit));
            });
        }
    }

    @Override
    public void abortStart() {
        if (state == State.SPAWNING) {
            requireNonNull(attempt).abort();
        }
    }

    @Override
    public void signal(int signal) {
        if (pid != 0) {
            ProcessGroups.signal(pid, signal);
        }
    }

    @Override
    public boolean isGroupEmpty(Runnable whenEmpty) {
        boolean empty = !ProcessGroups.signal(pid, 0);
        if (!empty) {
            shared.leftovers().whenEmpty(pid, () -> guard.run(whenEmpty));
        }
        return empty;
    }

    @Override
    public void close(Runnable whenOutputEnded) {
        if (state != State.SPAWNING) {
            streams.closeChildEnds();
        }
        state = State.CLOSED;
        if (pid != 0) {
            shared.leftovers().forget(pid);
            shared.watchdog().release(pid);
        }
        streams.close(whenOutputEnded);
    }
}
