package io.orrery.node.streams;

import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import java.util.function.Consumer;

/** The input and the output of a job's ranks on this node. Confined to the event loop. */
public final class JobStreams {
    final Launch launch;
    private final EventLoop loop;
    private final JobGuard guard;
    private final JobInput input;
    private final JobOutput output;

    public JobStreams(int job, Launch launch, EventLoop loop, JobGuard guard, Consumer<Report> head) {
        this.launch = launch;
        this.loop = loop;
        this.guard = guard;
        input = new JobInput(job, launch, this::conduit, head);
        output = new JobOutput(job, launch.map().nodes().size(), this::conduit, head);
    }

    Conduit conduit(int fd, Conduit.Listener listener) {
        return new Conduit(loop, fd, listener, guard::run);
    }

    public RankStreams forRank(int rank) {
        return new RankStreams(rank, this);
    }

    public JobInput input() {
        return input;
    }

    public JobOutput output() {
        return output;
    }
}
