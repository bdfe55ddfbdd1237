package io.orrery.api;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Where in their programs a job's ranks are. Ranks that are in the same place are listed together. */
public final class Stacks {
    /** Some ranks whose main threads have the same stack, or have none for the same reason. */
    public static final class Group {
        private final BitSet ranks;
        private final List<String> frames;
        private final String failure;

        private Group(BitSet ranks, List<String> frames, String failure) {
            this.ranks = (BitSet) ranks.clone();
            this.frames = List.copyOf(frames);
            this.failure = failure;
        }

        /** @param failure empty if there are frames */
        public static Group of(BitSet ranks, List<String> frames, String failure) {
            return new Group(ranks, frames, failure);
        }

        /** Returns a copy. Spawned ranks are numbered on from the job's own. */
        public BitSet ranks() {
            return (BitSet) ranks.clone();
        }

        /** Returns the names of the functions, outermost first. Those inside an MPI call are left out. */
        public List<String> frames() {
            return frames;
        }

        /** Returns why there are no frames, and what to do about it. */
        public Optional<String> failure() {
            return failure.isEmpty() ? Optional.empty() : Optional.of(failure);
        }
    }

    private final List<Group> groups;
    private final String text;

    private Stacks(List<Group> groups, String text) {
        this.groups = List.copyOf(groups);
        this.text = text;
    }

    public static Stacks of(List<Group> groups, String text) {
        return new Stacks(groups, text);
    }

    /** Returns the groups, smallest first. There are none while no rank has started, or once the job has ended. */
    public List<Group> groups() {
        return groups;
    }

    /** Returns the stacks as one tree, in a screenful whatever the job's size; or why there are none. */
    public String text() {
        return text;
    }

    @Override
    public String toString() {
        return text;
    }
}
