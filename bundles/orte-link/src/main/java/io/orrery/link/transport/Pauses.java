package io.orrery.link.transport;

import io.orrery.support.Scheduler;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices that this process has not run for longer than the heartbeat timeout, as after Ctrl-Z or a machine's sleep.
 * Other daemons must not be blamed for that time. Confined to the event loop, but for its constructor.
 */
public final class Pauses {
    private static final int LOOKS_PER_TIMEOUT = 4;

    /** A loss takes the timeout to notice, and a little more to explain. */
    private static final int TIMEOUTS_UNTIL_FORGOTTEN = 3;

    private final Scheduler loop;
    private final Duration timeout;
    private final LongSupplier clockMillis;
    private long lastLook;
    private int count;
    private long lastEnd;
    private Duration lastLength = Duration.ZERO;
    private Scheduler.@Nullable Timer nextLook;

    /** @param clockMillis the time of day, which unlike the loop's clock goes on while the machine sleeps */
    public Pauses(Scheduler loop, Duration timeout, LongSupplier clockMillis) {
        this.loop = loop;
        this.timeout = timeout;
        this.clockMillis = clockMillis;
        lastLook = clockMillis.getAsLong();
        loop.execute(this::keepLooking);
    }

    private void keepLooking() {
        look();
        nextLook = loop.after(timeout.dividedBy(LOOKS_PER_TIMEOUT), this::keepLooking);
    }

    private void look() {
        long now = clockMillis.getAsLong();
        if (now - lastLook > timeout.toMillis()) {
            count++;
            lastEnd = now;
            lastLength = Duration.ofMillis(now - lastLook);
        }
        lastLook = now;
    }

    /** Returns the length of a pause that ended so lately that it may be why a daemon is lost now. */
    public Optional<Duration> recent() {
        look();
        return count > 0 && lastLook - lastEnd <= TIMEOUTS_UNTIL_FORGOTTEN * timeout.toMillis()
                ? Optional.of(lastLength)
                : Optional.empty();
    }

    /** Sets a limit on waiting for another daemon. It starts again if this one has paused meanwhile. */
    public Scheduler.Timer deadline(Duration patience, Runnable task) {
        return new Deadline(patience, task);
    }

    public void close() {
        if (nextLook != null) {
            nextLook.cancel();
        }
    }

    private final class Deadline implements Scheduler.Timer {
        private final Duration patience;
        private final Runnable task;
        private Scheduler.Timer timer;

        Deadline(Duration patience, Runnable task) {
            this.patience = patience;
            this.task = task;
            look();
            int before = count;
            timer = loop.after(patience, () -> onDue(before));
        }

        private void onDue(int pausesBefore) {
            look();
            int pauses = count;
            if (pauses == pausesBefore) {
                task.run();
            } else {
                timer = loop.after(patience, () -> onDue(pauses));
            }
        }

        @Override
        public void cancel() {
            timer.cancel();
        }
    }
}
