package io.orrery.linux.process;

import io.orrery.base.ProblemException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The account of a process's file descriptors, so that nothing runs out of them when it is half started. A node's
 * ranks draw on it, and so do the clients of a resident DVM. Safe from any thread.
 */
public final class DescriptorBudget {
    /** For the JVM, and for the ends that belong to ranks being started. */
    private static final int SPARE = 32;

    /** What a job holds besides its ranks' descriptors: the listeners of its wire-ups, and a file or two. */
    private static final int PER_JOB = 4;

    /** Static, as the kernel's table is: all the runtimes in a JVM share one limit. */
    private static final DescriptorBudget OF_THIS_PROCESS =
            new DescriptorBudget(ThisProcess::descriptorLimit, ThisProcess::openDescriptors);

    private final LongSupplier limit;
    private final LongSupplier open;

    /** What is open for other purposes, with the spare ones. Negative until it has been counted. */
    private long baseline = -1;

    private long heldByRanks;
    private long heldByClients;
    private long keptForClients;
    private long mostPerRank = 5;
    /** Null unless this process serves clients. */
    private @Nullable Runnable onRelease;

    /**
     * @param limit how many descriptors may be open
     * @param open how many are
     */
    public DescriptorBudget(LongSupplier limit, LongSupplier open) {
        this.limit = limit;
        this.open = open;
    }

    /** Returns the process's account to a new user, whose own descriptors will be counted when it is first drawn on. */
    public static DescriptorBudget ofThisProcess() {
        OF_THIS_PROCESS.recountIfUnused();
        return OF_THIS_PROCESS;
    }

    private synchronized void recountIfUnused() {
        if (heldByRanks == 0 && onRelease == null) {
            baseline = -1;
        }
    }

    /** Returns how many descriptors ranks and clients can have between them. */
    public synchronized long capacity() {
        if (baseline < 0) {
            baseline = open.getAsLong() + SPARE;
        }
        return limit.getAsLong() - baseline;
    }

    /**
     * Sets aside the descriptors of a job's ranks. In a resident DVM it blocks while other jobs and clients hold them.
     *
     * @throws ProblemException if they are not to be had, or the thread is interrupted
     */
    public synchronized void reserve(long wanted, int ranks) {
        long cost = withJobsOwn(wanted);
        while (cost > free()) {
            long neededAlone = cost + keptForClients;
            if (onRelease == null || neededAlone > capacity()) {
                throw shortage(ranks, baseline + neededAlone + (onRelease == null ? heldByRanks : 0));
            }
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw shortage(ranks, limit.getAsLong() - free() + cost);
            }
        }
        heldByRanks += cost;
        mostPerRank = Math.max(mostPerRank, (wanted + ranks - 1) / Math.max(1, ranks));
    }

    /** Gives back all that one call of {@link #reserve} wanted. Zero does nothing. */
    public void release(long wanted) {
        Runnable listener;
        synchronized (this) {
            heldByRanks -= withJobsOwn(wanted);
            listener = onRelease;
            notifyAll();
        }
        if (listener != null) {
            listener.run();
        }
    }

    /**
     * Makes this the account of a resident DVM.
     *
     * @param withdrawn how many the server manages itself. They leave the account.
     * @param kept how many ranks never get, so that clients can always have them
     * @param listener told whenever ranks give some back, on any thread
     */
    public synchronized void startServing(long withdrawn, long kept, Runnable listener) {
        baseline = limit.getAsLong() - capacity() + withdrawn;
        keptForClients = kept;
        onRelease = listener;
    }

    /** Refuses the jobs that wait in {@link #reserve}. */
    public synchronized void stopServing() {
        onRelease = null;
        notifyAll();
    }

    /** Takes descriptors for a client, unless that would leave too few for so many ranks that are yet to start. */
    public synchronized boolean tryTakeForClient(int count, long comingRanks) {
        long held = heldByClients + count;
        if (held > keptForClients && heldByRanks + held + comingRanks * (mostPerRank + PER_JOB) > capacity()) {
            return false;
        }
        heldByClients = held;
        return true;
    }

    public synchronized void releaseFromClient(int count) {
        heldByClients -= count;
        notifyAll();
    }

    private long free() {
        return capacity() - heldByRanks - Math.max(heldByClients, keptForClients);
    }

    private static long withJobsOwn(long wanted) {
        return wanted == 0 ? 0 : wanted + PER_JOB;
    }

    private ProblemException shortage(int ranks, long needed) {
        return new ProblemException(
                "too few file descriptors for " + ranks + " ranks on " + ThisProcess.hostName(),
                "they need " + needed + " open files, and the limit is " + limit.getAsLong(),
                "raise the hard limit (ulimit -n " + needed + "), or run fewer ranks on each node");
    }
}
