package io.orrery.head.job;

import io.orrery.wireup.JobMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The ranks of a job and of all that it spawns, numbered on from each other. Safe from any thread. */
public final class Roster {
    /**
     * One launch: the job itself, or one that it has spawned.
     *
     * @param index 0 for the job itself
     */
    public record Group(int job, int index, int firstRank, JobMap map) {
        /** Returns what a rank calls itself. */
        public int ownRank(int rank) {
            return rank - firstRank;
        }
    }

    private final List<Group> groups = new CopyOnWriteArrayList<>();
    private int size;

    public synchronized Group add(int job, JobMap map) {
        var group = new Group(job, groups.size(), size, map);
        groups.add(group);
        size += map.size();
        return group;
    }

    public synchronized int size() {
        return size;
    }

    public Group groupOf(int rank) {
        int index = groups.size() - 1;
        while (groups.get(index).firstRank() > rank) {
            index--;
        }
        return groups.get(index);
    }
}
