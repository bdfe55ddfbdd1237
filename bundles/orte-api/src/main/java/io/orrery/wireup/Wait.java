package io.orrery.wireup;

import java.util.BitSet;

/**
 * Ranks that are blocked in one operation.
 *
 * @param what such as "PMI barrier 3": the same on all nodes, and different for the next
 * @param members all ranks of the job that must come for it to complete; empty if that is not known
 * @param arrived the ranks that wait in it
 */
public record Wait(String what, BitSet members, BitSet arrived) {
    /** Returns a wait for every rank of a job. */
    public static Wait forAll(String what, JobMap job, BitSet arrived) {
        var all = new BitSet();
        all.set(0, job.size());
        return new Wait(what, all, arrived);
    }
}
