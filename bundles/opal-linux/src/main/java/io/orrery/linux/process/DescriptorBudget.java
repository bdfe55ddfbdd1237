package io.orrery.linux.process;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;

/** Refuses a job that would run out of descriptors when half of it has started. Safe from any thread. */
public final class DescriptorBudget {
    /** For the JVM, and for the ends that belong to ranks being started. */
    public static final int SPARE = 32;

    /** How many are open for other purposes, with the spare ones. Negative until they have been counted. */
    private long baseline = -1;

    private long reserved;

    /** @throws ProblemException if so many are not to be had */
    public synchronized void reserve(long wanted, int ranks) {
        long limit = ThisProcess.descriptorLimit();
        // An earlier count may include a resident DVM's clients that have left since.
        if (baseline < 0 || (reserved == 0 && baseline + wanted > limit)) {
            baseline = ThisProcess.openDescriptors() + (long) SPARE;
        }
        long needed = baseline + reserved + wanted;
        if (needed > limit) {
            throw new ProblemException(
                    Headline.TOO_FEW_DESCRIPTORS.with(ranks + " ranks on " + ThisProcess.hostName()),
                    "they need " + needed + " open files, and the limit is " + limit,
                    "raise the hard limit (ulimit -n " + needed + "), or run fewer ranks on each node");
        }
        reserved += wanted;
    }

    public synchronized void release(long count) {
        reserved -= count;
    }
}
