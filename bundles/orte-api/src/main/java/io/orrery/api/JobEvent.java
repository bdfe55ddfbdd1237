package io.orrery.api;

import org.osgi.annotation.versioning.ProviderType;

/** Something that happened to a job. Later releases may add kinds. */
@ProviderType
public interface JobEvent {
    /** Something is wrong, but the job goes on. */
    record Warning(String message) implements JobEvent {}

    /** A rank's process is running. */
    record RankStarted(int rank, String host, int pid) implements JobEvent {}

    /** A rank's process has ended. Its last output may still be on its way. */
    record RankEnded(JobResult.RankEnding ending) implements JobEvent {}

    /** The last event. */
    record Ended(JobResult result) implements JobEvent {}
}
