package io.orrery.queue;

import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** See {@link Line#inOrder}. */
final class OrderedLine implements Line {
    private final NavigableSet<WaitingJob> waiting = new TreeSet<>(WaitingJob.ORDER);

    @Override
    public void add(WaitingJob job) {
        waiting.add(job);
    }

    @Override
    public void remove(WaitingJob job) {
        waiting.remove(job);
    }

    @Override
    public Optional<WaitingJob> next(Room room) {
        return !waiting.isEmpty() && room.fits(waiting.first()) ? Optional.of(waiting.first()) : Optional.empty();
    }
}
