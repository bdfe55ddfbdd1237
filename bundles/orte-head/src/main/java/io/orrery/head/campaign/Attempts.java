package io.orrery.head.campaign;

import io.orrery.api.EndReason;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Map;
import java.util.Queue;

/** Which run of a job comes next, without I/O. A job that is no array has one task. */
final class Attempts {
    /** @param number counts the task's retries, from 0 */
    record Attempt(int position, int number) {}

    private final int size;
    private final int retries;
    private final BitSet endedBefore;
    private final Map<Integer, Integer> attemptsBefore;
    /** These go before the tasks that have not run at all. */
    private final Queue<Attempt> again = new ArrayDeque<>();

    private int nextPosition;
    private int running;
    private long begun;
    private boolean stopped;

    /**
     * @param endedBefore the tasks that a journal has the end of
     * @param attemptsBefore by position, the attempts with which a journal goes on
     */
    Attempts(int size, int retries, BitSet endedBefore, Map<Integer, Integer> attemptsBefore) {
        this.size = size;
        this.retries = retries;
        this.endedBefore = endedBefore;
        this.attemptsBefore = attemptsBefore;
        nextPosition = endedBefore.nextClearBit(0);
    }

    boolean hasNext() {
        return !stopped && (!again.isEmpty() || nextPosition < size);
    }

    Attempt next() {
        running++;
        begun++;
        if (!again.isEmpty()) {
            return again.remove();
        }
        int position = nextPosition;
        nextPosition = endedBefore.nextClearBit(position + 1);
        return new Attempt(position, attemptsBefore.getOrDefault(position, 0));
    }

    /** Returns how many runs this virtual machine has begun. */
    long begun() {
        return begun;
    }

    int running() {
        return running;
    }

    /** Returns whether the task will be run again. */
    boolean onEnded(Attempt attempt, EndReason reason) {
        running--;
        boolean retry = !stopped
                && attempt.number() < retries
                && reason != EndReason.SUCCEEDED
                && reason != EndReason.CANCELLED;
        if (retry) {
            again.add(new Attempt(attempt.position(), attempt.number() + 1));
        }
        return retry;
    }

    /** Nothing more starts. */
    void stop() {
        stopped = true;
    }

    boolean isOver() {
        return running == 0 && !hasNext();
    }
}
