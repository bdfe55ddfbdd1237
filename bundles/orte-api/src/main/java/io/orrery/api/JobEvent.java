package io.orrery.api;

import io.orrery.mca.Settings;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Something that happened to a job. Later releases may add kinds. Ranks that the job spawns are numbered on from its
 * own.
 */
@ProviderType
public interface JobEvent {
    /** The job has its id and its variables, and waits for its slots. It is the first event, but for warnings. */
    record Accepted(int job, Settings settings) implements JobEvent {}

    /** The job has left the queue. */
    record Placed(Plan plan) implements JobEvent {}

    /** More of the daemons that {@link Orrery#run} starts have reported. The head counts as one. */
    record DaemonsReported(int reported, int total) implements JobEvent {}

    /** Something is wrong, but the job goes on. */
    record Warning(String message) implements JobEvent {}

    /** A rank's process is running. */
    record RankStarted(int rank, String host, int pid) implements JobEvent {}

    /** A rank's process has failed, and another will be started in its place. */
    record RankRestarting(JobResult.RankEnding ending, int restarts) implements JobEvent {}

    /** A rank's process has ended. Its last output may still be on its way. */
    record RankEnded(JobResult.RankEnding ending) implements JobEvent {}

    /** A rank has asked for more, as by {@code MPI_Comm_spawn}. They have this job id in tags and variables. */
    record Spawned(int job, int firstRank, int size) implements JobEvent {}

    /** The last event. */
    record Ended(JobResult result) implements JobEvent {}
}
