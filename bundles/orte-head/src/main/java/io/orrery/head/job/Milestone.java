package io.orrery.head.job;

/** What each node of a launch reaches, and then the launch as a whole. */
public enum Milestone {
    /** Checked, and ready to start. */
    PREPARED,
    STARTED,
    /** The ranks are gone, and their output has been sent. */
    DRAINED,
    /** Cleaned up, or lost. */
    FINISHED
}
