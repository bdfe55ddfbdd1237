package io.orrery.api;

/** Why a job has ended. Later releases may add reasons. */
public enum EndReason {
    SUCCEEDED,
    /** A rank exited with a status other than 0, or before its peers could do without it. */
    EXIT,
    /** A rank died of a signal. */
    SIGNAL,
    /** A rank called {@code MPI_Abort}, or its like. */
    ABORT,
    TIMEOUT,
    /** It was cancelled, its virtual machine was closed, or the reader of its output has left. */
    CANCELLED,
    /** It never started, because a job that it waited for did not succeed. */
    DEPENDENCY,
    NODE_LOST,
    /** Orrery could not start or serve its ranks, as when the program does not exist. */
    LAUNCH,
    /** It never started, because it no longer fits the virtual machine. */
    REFUSED
}
