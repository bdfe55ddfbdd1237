package io.orrery.node.process;

import io.orrery.linux.process.ProcessGroups;
import io.orrery.protocol.RankStacks;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A job's processes on this node, and their streams. Confined to the event loop, but for the calls that may block. */
public interface JobProcesses {
    /**
     * Checks the directories and finds the programs. This may block.
     *
     * @param copies where the job's preloaded files will be, if it has such a directory
     * @throws LaunchFailure if a rank could not start
     */
    void findPrograms(Optional<Path> copies);

    /** Makes sure that the ranks will have their descriptors. This may block. */
    void reserveDescriptors(int ranksAtOnce, int wireupPerRank);

    RankProcess newRun(int rank, int restarts);

    /** Takes more of the job's standard input. An empty array is its end. */
    void onInput(byte[] bytes);

    void onOutputTaken(int cost);

    void discardOutput();

    /** Returns what those of the process groups do that have a living member. This may block. */
    Map<Integer, ProcessGroups.Activity> survey(Set<Integer> groups);

    /**
     * Takes the stacks of some ranks, within a time limit. This may block.
     *
     * @param pids by rank
     */
    RankStacks stacksOf(Map<Integer, Integer> pids);

    /** Starts a debugger's daemon, or warns that it cannot. This may block. */
    void startTool(List<String> command);

    /** Gives back the descriptors, and ends the debugger's daemons. */
    void release();
}
