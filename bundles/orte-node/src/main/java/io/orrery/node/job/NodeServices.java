package io.orrery.node.job;

import io.orrery.daemon.Fabric;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.protocol.Report;
import io.orrery.support.MemoryBudget;
import io.orrery.support.Scheduler;
import io.orrery.topo.Topology;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * What the jobs of one node share.
 *
 * @param workers for what may block. One that is stuck is replaced, so tasks run in no particular order.
 * @param settings the virtual machine's
 * @param head takes reports, on the loop
 */
public record NodeServices(
        Scheduler loop,
        Executor workers,
        Selector selector,
        Settings settings,
        Topology topology,
        Fabric fabric,
        MemoryBudget memory,
        String host,
        Consumer<Report> head) {}
