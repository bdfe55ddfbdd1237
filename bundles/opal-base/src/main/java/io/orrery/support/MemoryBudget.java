package io.orrery.support;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import java.util.HashMap;
import java.util.Map;

/**
 * Shares a daemon's heap out among the data that it holds for jobs. Data is counted before it is taken in, so a job that
 * brings too much fails, and the daemon does not. Safe from any thread.
 */
public final class MemoryBudget {
    /** A job that holds no more than this is never refused, however much the others hold. */
    private static final long ALLOWANCE_BYTES = 4 << 20;

    private final long limitForOne;
    private final long limitForAll;
    private final String host;
    private final Map<Integer, Long> heldByJob = new HashMap<>();
    private long heldByAll;

    /** A quarter of the heap is left for the daemon itself and for the collector. */
    public MemoryBudget(long heapBytes, String host) {
        limitForOne = heapBytes / 3 * 2;
        limitForAll = heapBytes / 4 * 3;
        this.host = host;
    }

    /** Opens an account for one of the things that hold a job's data. The limit is on the sum of the job's accounts. */
    public Account open(int job) {
        return new Account(job);
    }

    public synchronized long heldBytes() {
        return heldByAll;
    }

    private synchronized boolean tryHold(Account account, long bytes) {
        long byJob = heldByJob.getOrDefault(account.job, 0L) + bytes;
        if (account.closed) {
            return true;
        }
        if (bytes > 0 && byJob > ALLOWANCE_BYTES && (byJob > limitForOne || heldByAll + bytes > limitForAll)) {
            return false;
        }
        account.held += bytes;
        heldByAll += bytes;
        if (byJob == 0) {
            heldByJob.remove(account.job);
        } else {
            heldByJob.put(account.job, byJob);
        }
        return true;
    }

    private synchronized ProblemException refusal(int job, long bytes) {
        long own = heldByJob.getOrDefault(job, 0L);
        String limit = own + bytes > limitForOne
                ? "the limit for one job is " + (limitForOne >> 20) + " MiB"
                : "other jobs hold " + ((heldByAll - own) >> 20) + " MiB of the limit of " + (limitForAll >> 20)
                        + " MiB for all";
        return new ProblemException(
                Headline.DATA_DOES_NOT_FIT.with("the job's data", host),
                "it needs " + ((own + bytes) >> 20) + " MiB, and " + limit,
                "send bulk data over the program's own connections, or give the daemons a larger heap, as with ORRERY_JAVA_OPTIONS=-Xmx4g");
    }

    /** What one holder has of a job's data. */
    public final class Account {
        private final int job;
        private long held;
        private boolean closed;

        private Account(int job) {
            this.job = job;
        }

        /** Returns false, and counts nothing, if so many more bytes would pass a limit. */
        public boolean tryHold(long bytes) {
            return MemoryBudget.this.tryHold(this, bytes);
        }

        /** @throws ProblemException naming the limit, if so many more bytes would pass one */
        public void hold(long bytes) {
            if (!tryHold(bytes)) {
                throw refusal(job, bytes);
            }
        }

        public void release(long bytes) {
            synchronized (MemoryBudget.this) {
                tryHold(-Math.min(bytes, held));
            }
        }

        /** Gives back all that it holds, and counts nothing from then on. */
        public void close() {
            synchronized (MemoryBudget.this) {
                release(held);
                closed = true;
            }
        }
    }
}
