package io.orrery.node.job;

/** A way by which one signal from Slurm reaches a node. It may come by all of them. */
public enum SignalRoute {
    /** Slurm has sent it to the ranks themselves. */
    RANKS,
    DAEMON,
    LAUNCHER
}
