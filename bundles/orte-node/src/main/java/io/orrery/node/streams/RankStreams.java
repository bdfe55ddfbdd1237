package io.orrery.node.streams;

import io.orrery.api.Output;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.support.VariableNames;
import io.orrery.wireup.RankSetup;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The pipes and sockets of one run of a rank. Confined to the event loop. */
public final class RankStreams {
    public static final Variable<Integer> TERMINAL_SIZE = Variable.of(
                    VariableNames.IOF_BASE_TERMINAL_SIZE,
                    ValueType.INT,
                    0,
                    "The size of the ranks' terminals, as the first word of a struct winsize")
            .with(Variable.Flag.INTERNAL);

    private final int rank;
    private final JobStreams job;
    private final List<Integer> childEnds = new ArrayList<>();
    private final List<JobOutput.RankStream> outputs = new ArrayList<>();
    private final List<RankSocket> sockets = new ArrayList<>();
    private JobInput.@Nullable Feed input;
    private int openOutputs;
    private Runnable whenOutputEnded = () -> {};

    RankStreams(int rank, JobStreams job) {
        this.rank = rank;
        this.job = job;
    }

    public void openStandard() {
        try {
            if (job.launch.getsInput(rank)) {
                input = job.input().open();
                childEnds.add(input.childEnd());
            } else {
                childEnds.add(Descriptors.NONE);
            }
            read(Output.Channel.STDOUT, job.launch.terminal() ? terminalOrPipe() : Descriptors.pipeFromChild());
            read(Output.Channel.STDERR, Descriptors.pipeFromChild());
        } catch (SystemError e) {
            throw new ProblemException(Headline.NO_PIPES.with(rank), Reasons.of(e), e.remedy());
        }
    }

    private Descriptors.Ends terminalOrPipe() throws SystemError {
        Settings settings = job.launch.settings();
        try {
            return Descriptors.terminalFromChild(settings.get(TERMINAL_SIZE));
        } catch (SystemError e) {
            settings.warn(
                    "some ranks write to a pipe, and may buffer their output: no terminal is left: " + e.getMessage());
            return Descriptors.pipeFromChild();
        }
    }

    private void read(Output.Channel channel, Descriptors.Ends ends) {
        outputs.add(job.output().read(rank, channel, keepChildEnd(ends), this::onOutputEnded));
        openOutputs++;
    }

    private void onOutputEnded() {
        if (--openOutputs == 0) {
            whenOutputEnded.run();
        }
    }

    public RankSetup.Socket openSocket(Consumer<byte[]> receiver) {
        try {
            var socket = new RankSocket(job::conduit, keepChildEnd(Descriptors.socketPair()), receiver);
            sockets.add(socket);
            return socket;
        } catch (SystemError e) {
            throw new ProblemException(Headline.NO_SOCKET.with(rank), Reasons.of(e), e.remedy());
        }
    }

    private int keepChildEnd(Descriptors.Ends ends) {
        childEnds.add(ends.theirs());
        return ends.ours();
    }

    /** Returns what becomes the rank's descriptor 0, 1, 2 and so on. */
    public List<Integer> childEnds() {
        return childEnds;
    }

    /** The process has its ends now, or never will. */
    public void closeChildEnds() {
        for (int fd : childEnds) {
            Descriptors.close(fd);
        }
        childEnds.clear();
    }

    /** Delivers what the rank said before it exited, such as an abort, so that its exit is judged in that light. */
    public void drainSockets() {
        for (RankSocket socket : sockets) {
            socket.drain();
        }
    }

    /** Closes all. The task runs once what the rank wrote has been sent. */
    public void close(Runnable then) {
        for (RankSocket socket : sockets) {
            socket.close();
        }
        if (input != null) {
            input.onRunEnded().run();
            input = null;
        }
        if (openOutputs == 0) {
            then.run();
            return;
        }
        whenOutputEnded = then;
        for (JobOutput.RankStream stream : outputs) {
            stream.finish();
        }
    }
}
