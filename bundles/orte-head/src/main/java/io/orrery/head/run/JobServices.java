package io.orrery.head.run;

import io.orrery.daemon.DebugLog;
import io.orrery.head.names.JobDirectory;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.ports.PortPool;
import io.orrery.head.queue.JobQueue;
import io.orrery.head.queue.Slots;
import io.orrery.support.Secrets;
import java.util.BitSet;
import java.util.concurrent.Executor;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;

/**
 * What a virtual machine lends to its jobs.
 *
 * @param namePrefix starts the names by which MPI libraries know its jobs
 * @param ids numbers jobs and their spawns
 * @param launchIds gives the id by which the nodes know such a number
 */
public record JobServices(
        HeadPlatform platform,
        Daemons daemons,
        Slots slots,
        PortPool ports,
        JobQueue queue,
        JobDirectory<WorldRunner> directory,
        String namePrefix,
        IntSupplier ids,
        IntUnaryOperator launchIds,
        Secrets secrets,
        DebugLog debug) {
    public void trace(int job, String event) {
        if (debug.tracesStates()) {
            debug.log("job " + job + " " + event);
        }
    }

    public void release(Slots.Grant grant) {
        slots.release(grant);
        queue.onSlotsFreed();
        daemons.onSlotsFreed();
    }

    /** @param later runs a task once the caller has had the first choice of what is free now */
    void releasePart(Slots.Grant grant, BitSet ranks, Executor later) {
        if (!ranks.isEmpty()) {
            slots.releasePart(grant, ranks);
            later.execute(() -> {
                queue.onSlotsFreed();
                daemons.onSlotsFreed();
            });
        }
    }
}
