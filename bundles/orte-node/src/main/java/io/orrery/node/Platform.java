package io.orrery.node;

import io.orrery.node.process.JobProcesses;
import io.orrery.node.session.JobSession;
import io.orrery.protocol.Launch;
import io.orrery.support.JobGuard;

/** The operating system, as the jobs of a node use it. A simulation has its own. */
public interface Platform {
    JobProcesses processesOf(int job, Launch launch, JobGuard guard);

    JobSession sessionOf(int job, JobGuard guard);

    /** Frees everything, once the jobs have ended. It waits a bounded time. */
    void close();
}
