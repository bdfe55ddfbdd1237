package io.orrery.queue;

import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The jobs of one virtual machine that could start if there were room. One that is held, or waits for another job, is not in line; an array has one task there at a
 * time. All calls come from the event thread, so they must not block. If one throws, the jobs in line are refused, and a new line is opened.
 */
@ConsumerType
public interface Line {
    void add(WaitingJob job);

    /** The job was in line, and has been started, cancelled or held. */
    void remove(WaitingJob job);

    /** Returns a job that fits and should start now. It is asked after a job has come, gone or ended, and when the nodes change. */
    Optional<WaitingJob> next(Room room);

    /** Returns a line that starts jobs in {@link WaitingJob#ORDER}, and lets none overtake. */
    static Line inOrder() {
        return new OrderedLine();
    }
}
