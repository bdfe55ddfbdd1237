package io.orrery.node;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Child;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.Launch;
import io.orrery.support.Reasons;
import io.orrery.wireup.RankSetup;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One rank on this node: its descriptors, then its process. Confined to the event loop. */
final class Rank implements RankSetup {
    static final Variable<Integer> TERMINAL_SIZE = Variable.of(
                    "iof_base_terminal_size",
                    ValueType.INT,
                    0,
                    "The size of the ranks' terminals, as the first word of a struct winsize")
            .with(Variable.Flag.INTERNAL);

    private final int rank;
    private final EventLoop loop;
    private final JobWireup wireup;
    private final Map<String, String> environment;
    private final List<Integer> childDescriptors = new ArrayList<>();
    private final List<JobOutput.RankStream> streams = new ArrayList<>();
    private final List<RankSocket> sockets = new ArrayList<>();
    private @Nullable Conduit input;
    private int pid;

    Rank(int rank, EventLoop loop, JobWireup wireup, Map<String, String> environment) {
        this.rank = rank;
        this.loop = loop;
        this.wireup = wireup;
        this.environment = environment;
    }

    void openStandardStreams(Launch launch, JobInput jobInput, JobOutput jobOutput) throws SystemError {
        if (launch.getsInput(rank)) {
            input = jobInput.writeTo(keepChildEnd(Descriptors.pipeToChild()));
        } else {
            childDescriptors.add(Descriptors.NONE);
        }
        streams.add(jobOutput.read(
                rank,
                Output.Channel.STDOUT,
                keepChildEnd(launch.terminal() ? terminalOrPipe(launch) : Descriptors.pipeFromChild())));
        streams.add(jobOutput.read(rank, Output.Channel.STDERR, keepChildEnd(Descriptors.pipeFromChild())));
    }

    private static Descriptors.Ends terminalOrPipe(Launch launch) throws SystemError {
        try {
            return Descriptors.terminalFromChild(launch.settings().get(TERMINAL_SIZE));
        } catch (SystemError e) {
            launch.settings()
                    .warn("some ranks write to a pipe, and may buffer their output: no terminal is left: "
                            + e.getMessage());
            return Descriptors.pipeFromChild();
        }
    }

    private int keepChildEnd(Descriptors.Ends ends) {
        childDescriptors.add(ends.theirs());
        return ends.ours();
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public void set(String name, String value) {
        environment.put(name, value);
    }

    @Override
    public void setDefault(String name, String value) {
        environment.putIfAbsent(name, value);
    }

    @Override
    public Socket connect(String variable, Consumer<byte[]> receiver) {
        try {
            set(variable, Integer.toString(childDescriptors.size()));
            var socket = new RankSocket(
                    loop,
                    keepChildEnd(Descriptors.socketPair()),
                    bytes -> wireup.guarded(() -> receiver.accept(bytes)));
            sockets.add(socket);
            return socket;
        } catch (SystemError e) {
            throw new ProblemException("cannot make a socket for rank " + rank, Reasons.of(e), e.remedy());
        }
    }

    /** Starts the process. It runs on the spawner's thread, while the loop leaves this rank alone. */
    Child spawn(Spawner spawner, Executable program, Launch launch) throws LaunchFailure {
        return spawner.start(
                program,
                environment,
                childDescriptors,
                launch.cpusOf(rank),
                launch.limits().umask());
    }

    /** The process has its ends and its environment now, or never will. */
    void closeChildEnds() {
        for (int fd : childDescriptors) {
            Descriptors.close(fd);
        }
        childDescriptors.clear();
        environment.clear();
    }

    void started(int processId) {
        pid = processId;
    }

    /** Returns 0 until it has started. */
    int pid() {
        return pid;
    }

    void signal(int signal) {
        if (pid != 0) {
            ProcessGroups.signal(pid, signal);
        }
    }

    /** Delivers what it said before it exited, such as an abort, so that the exit is judged in that light. */
    void drainSockets() {
        for (RankSocket socket : sockets) {
            socket.drain();
        }
    }

    /** Nothing of its process group is left. */
    void disconnect() {
        for (RankSocket socket : sockets) {
            socket.close();
        }
        if (input != null) {
            input.close();
        }
        for (JobOutput.RankStream stream : streams) {
            stream.finish();
        }
    }
}
