package io.orrery.node.process;

import io.orrery.linux.process.Child;
import io.orrery.linux.process.Limits;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends the whole process's umask to one start at a time, where a container's filter denies threads one of their own.
 * Safe from any thread.
 */
final class SharedUmask {
    /** A start that takes so long has made its child, which has copied the umask, and is stuck after that. */
    private static final Duration LONGEST_LOAN = Duration.ofSeconds(1);

    private @Nullable Thread borrower;
    private long lentAt;
    private int original;

    /** @param umask negative for this process's own */
    Child with(int umask, Supplier<Child> start) {
        borrow(umask);
        try {
            return start.get();
        } finally {
            giveBack(Thread.currentThread());
        }
    }

    private synchronized void borrow(int umask) {
        while (borrower != null) {
            long left = lentAt + LONGEST_LOAN.toNanos() - System.nanoTime();
            if (left <= 0) {
                giveBack(borrower);
            } else {
                await(left);
            }
        }
        borrower = Thread.currentThread();
        lentAt = System.nanoTime();
        original = Limits.swapUmask(umask);
    }

    @SuppressWarnings("WaitNotInLoop") // Its caller loops.
    private void await(long nanos) {
        try {
            TimeUnit.NANOSECONDS.timedWait(this, nanos);
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts a spawner's thread", e);
        }
    }

    private synchronized void giveBack(Thread from) {
        if (from.equals(borrower)) {
            Limits.swapUmask(original);
            borrower = null;
            notifyAll();
        }
    }
}
