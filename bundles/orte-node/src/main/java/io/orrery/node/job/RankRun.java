package io.orrery.node.job;

import io.orrery.linux.process.Child;
import org.jspecify.annotations.Nullable;

/** One run of a rank. A rank that is restarted has several, and two can overlap. */
public final class RankRun {
    enum State {
        SPAWNING,
        RUNNING,
        /** The rank has exited, and its process group is not yet known to be empty. */
        EXITED,
        GONE
    }

    private final int rank;
    private final int restarts;

    State state = State.SPAWNING;
    int pid;

    /** How it failed, if it is to be started again once nothing is left of this run. */
    Child.@Nullable Exit restartAfter;

    RankRun(int rank, int restarts) {
        this.rank = rank;
        this.restarts = restarts;
    }

    public int rank() {
        return rank;
    }

    /** Returns how many runs came before this one. */
    public int restarts() {
        return restarts;
    }
}
