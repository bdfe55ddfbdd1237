package io.orrery.queue.backfill;

import static java.util.Objects.requireNonNull;

import io.orrery.queue.Line;
import io.orrery.queue.Room;
import io.orrery.queue.WaitingJob;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Keeps the jobs in groups of one shape. It asks about each group and not about each job, so a start costs the same however many wait. */
final class BackfillLine implements Line {
    private record GroupKey(Object shape, boolean hasLimit) {
        static GroupKey of(WaitingJob job) {
            return new GroupKey(job.shape(), job.timeLimit().isPresent());
        }
    }

    /** Jobs of one shape: if one of them does not fit, none does. */
    private static final class Group {
        final NavigableSet<WaitingJob> inOrder = new TreeSet<>(WaitingJob.ORDER);
        final NavigableSet<WaitingJob> shortestFirst = new TreeSet<>(
                Comparator.comparing((WaitingJob job) -> job.timeLimit().orElse(Duration.ZERO))
                        .thenComparing(WaitingJob.ORDER));
    }

    private final Duration patience;
    private final int depth;
    private final Map<GroupKey, Group> groups = new HashMap<>();
    private final NavigableMap<WaitingJob, Group> groupsByFirst = new TreeMap<>(WaitingJob.ORDER);

    BackfillLine(Duration patience, int depth) {
        this.patience = patience;
        this.depth = depth;
    }

    @Override
    public void add(WaitingJob job) {
        Group group = groups.computeIfAbsent(GroupKey.of(job), key -> new Group());
        if (!group.inOrder.isEmpty()) {
            groupsByFirst.remove(group.inOrder.first());
        }
        group.inOrder.add(job);
        group.shortestFirst.add(job);
        groupsByFirst.put(group.inOrder.first(), group);
    }

    @Override
    public void remove(WaitingJob job) {
        GroupKey key = GroupKey.of(job);
        Group group = requireNonNull(groups.get(key));
        groupsByFirst.remove(group.inOrder.first());
        group.inOrder.remove(job);
        group.shortestFirst.remove(job);
        if (group.inOrder.isEmpty()) {
            groups.remove(key);
        } else {
            groupsByFirst.put(group.inOrder.first(), group);
        }
    }

    @Override
    public Optional<WaitingJob> next(Room room) {
        if (groupsByFirst.isEmpty()) {
            return Optional.empty();
        }
        WaitingJob first = groupsByFirst.firstKey();
        if (room.fits(first)) {
            return Optional.of(first);
        }
        int free = room.freeSlots();
        List<Group> candidates = groupsByFirst.values().stream()
                .skip(1)
                .limit(free == 0 ? 0 : depth)
                .filter(group -> group.inOrder.first().size() <= free)
                .toList();
        if (candidates.isEmpty()) {
            return Optional.empty();
        }
        Optional<Duration> wait = room.longestWaitOf(first);
        return candidates.stream()
                .filter(group -> room.fits(group.inOrder.first()))
                .flatMap(group -> overtakerIn(group, first, wait, room).stream())
                .findFirst();
    }

    /** @param wait how long the first job waits at most, if that is known */
    private Optional<WaitingJob> overtakerIn(Group group, WaitingJob first, Optional<Duration> wait, Room room) {
        WaitingJob earliest = group.inOrder.first();
        if (wait.isEmpty() || earliest.timeLimit().isEmpty()) {
            boolean harmless = wait.isPresent() && room.fitsBeside(earliest, first, wait.get());
            return harmless || first.waited().compareTo(patience) < 0 ? Optional.of(earliest) : Optional.empty();
        }
        return Stream.of(earliest, group.shortestFirst.first())
                .filter(job -> job.timeLimit().orElseThrow().compareTo(wait.get()) <= 0
                        || room.fitsBeside(job, first, wait.get()))
                .filter(room::fits)
                .findFirst();
    }
}
