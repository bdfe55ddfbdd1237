package io.orrery.node;

import io.orrery.base.ProblemException;
import io.orrery.linux.process.ThisProcess;

/** Refuses a job that would run out of descriptors when half of it has started. Safe from any thread. */
final class DescriptorBudget {
    /** For the JVM, and for the ends that belong to ranks being started. */
    private static final int SPARE = 32;

    private long baseline = -1;
    private long reserved;

    synchronized void reserve(long wanted, int ranks) {
        if (baseline < 0) {
            baseline = ThisProcess.openDescriptors() + (long) SPARE;
        }
        long limit = ThisProcess.descriptorLimit();
        long needed = baseline + reserved + wanted;
        if (needed > limit) {
            throw new ProblemException(
                    "too few file descriptors for " + ranks + " ranks on " + ThisProcess.hostName(),
                    "they need " + needed + " open files, and the limit is " + limit,
                    "raise the hard limit (ulimit -n " + needed + "), or run fewer ranks on each node");
        }
        reserved += wanted;
    }

    synchronized void release(long count) {
        reserved -= count;
    }
}
