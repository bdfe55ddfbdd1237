package io.orrery.head.job;

/** The states of one run of a job at the head, in their order. {@link JobMachine} moves between them, and may skip some. */
public enum JobState {

    /** It has its slots. Its nodes check that it can start, and then its output is opened. */
    CHECKING,
    STARTING,
    /** All its own ranks have started. */
    RUNNING,
    /** It has passed its time limit, and its ranks are looked at before they are ended. */
    INSPECTING,
    /** Its nodes have been told to end it. */
    ENDING,
    /** Its nodes hold nothing of it any more, and the last of its output is being written. */
    FLUSHING,
    ENDED;

    public boolean isBefore(JobState other) {
        return compareTo(other) < 0;
    }
}
