package io.orrery.node.process;

import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.DescriptorBudget;
import io.orrery.linux.process.ProcessGroups;
import io.orrery.linux.process.Watchdog;
import io.orrery.node.stacks.NodeStacks;
import io.orrery.node.streams.JobStreams;
import io.orrery.protocol.Launch;
import io.orrery.protocol.RankStacks;
import io.orrery.protocol.Report;
import io.orrery.support.JobGuard;
import io.orrery.topo.Topology;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Runs a job's ranks as processes of this machine. */
public final class LinuxProcesses implements JobProcesses {
    /** Standard output, standard error, and the pidfd. */
    private static final int OWN_DESCRIPTORS_PER_RANK = 3;

    /** What the processes of all jobs of a node share. */
    public record Shared(
            EventLoop loop,
            Topology topology,
            Spawner spawner,
            Watchdog watchdog,
            Leftovers leftovers,
            DescriptorBudget descriptors) {}

    private final int job;
    private final Launch launch;
    private final Shared shared;
    private final JobGuard guard;
    private final RankCommands commands;
    private final JobStreams streams;
    private final ToolDaemons tools;
    private long reservedDescriptors;

    public LinuxProcesses(int job, Launch launch, Shared shared, JobGuard guard, Consumer<Report> head) {
        this.job = job;
        this.launch = launch;
        this.shared = shared;
        this.guard = guard;
        commands = new RankCommands(launch);
        tools = new ToolDaemons(launch.settings(), shared.loop(), shared.watchdog());
        streams = new JobStreams(job, launch, shared.loop(), guard, head);
    }

    @Override
    public void findPrograms(Optional<Path> copies) {
        commands.resolve(launch.map().ranksOn(launch.node()), copies);
    }

    @Override
    public void reserveDescriptors(int ranksAtOnce, int wireupPerRank) {
        long wanted = (long) ranksAtOnce * (OWN_DESCRIPTORS_PER_RANK + wireupPerRank);
        for (int rank : launch.map().ranksOn(launch.node())) {
            wanted += launch.getsInput(rank) ? 1 : 0;
        }
        shared.descriptors().reserve(wanted, ranksAtOnce);
        reservedDescriptors = wanted;
    }

    @Override
    public RankProcess newRun(int rank, int restarts) {
        return new LinuxRank(
                new LinuxRank.Identity(job, launch, rank, restarts),
                restarts == 0 ? commands.firstOf(rank) : commands.of(rank),
                streams.forRank(rank),
                shared,
                guard);
    }

    @Override
    public void onInput(byte[] bytes) {
        streams.input().accept(bytes);
    }

    @Override
    public void onOutputTaken(int cost) {
        streams.output().taken(cost);
    }

    @Override
    public void discardOutput() {
        streams.output().discard();
    }

    @Override
    public Map<Integer, ProcessGroups.Activity> survey(Set<Integer> groups) {
        return ProcessGroups.survey(groups);
    }

    @Override
    public RankStacks stacksOf(Map<Integer, Integer> pids) {
        return new NodeStacks(launch.settings()).take(pids);
    }

    @Override
    public void startTool(List<String> command) {
        tools.start(command);
    }

    @Override
    public void release() {
        tools.close();
        shared.descriptors().release(reservedDescriptors);
    }
}
