package io.orrery.node.job;

/** The states of a job on a node. {@link NodeJobMachine} moves between them. */
public enum NodeJobState {
    /** A worker finds the programs and opens the components. */
    CHECKING,
    /** The job has been ended while it was checked, and the check has not returned. */
    CALLED_OFF,
    /** It waits for the other nodes to be ready too. */
    READY,
    RUNNING,
    /** The ranks have got SIGTERM, and have their grace period. */
    ENDING,
    /** The ranks have got SIGKILL. */
    KILLING,
    /** As {@link #KILLING}, but no head will say when to clean up. */
    ABANDONING,
    /** The ranks and their output are gone. Their data stays, since a peer on another node may still fetch it. */
    DRAINED,
    /** The components are closed, and a worker removes the session directories. */
    CLEANING,
    DONE
}
