package io.orrery.link;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.support.MemoryBudget;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Counts the arrays that links and collectives keep for jobs against the daemon's memory budget. An array counts once,
 * however many hold it: a fence's data goes to all children without a copy. Confined to the event loop.
 */
final class HeldArrays {
    /** What keeping any array takes, so that a flood of empty messages counts too. */
    private static final int OVERHEAD_BYTES = 128;

    private final MemoryBudget budget;
    private final IdentityHashMap<byte[], Entry> entries = new IdentityHashMap<>();

    private static final class Entry {
        final MemoryBudget.Account account;
        int holders;

        Entry(MemoryBudget.Account account) {
            this.account = account;
        }
    }

    HeldArrays(MemoryBudget budget) {
        this.budget = budget;
    }

    /**
     * Counts bytes that are about to be allocated.
     *
     * @throws ProblemException naming the limit, if they do not fit
     */
    MemoryBudget.Account reserve(int job, long bytes) {
        MemoryBudget.Account account = budget.open(job);
        account.hold(bytes + OVERHEAD_BYTES);
        return account;
    }

    /**
     * Counts all of the arrays or none, and returns what gives them back.
     *
     * @throws ProblemException naming the limit, if they do not fit
     */
    Runnable hold(int job, List<byte[]> arrays) {
        int held = 0;
        try {
            for (byte[] array : arrays) {
                entries.computeIfAbsent(array, first -> new Entry(reserve(job, array.length))).holders++;
                held++;
            }
        } catch (ProblemException e) {
            release(arrays.subList(0, held));
            throw e;
        }
        return () -> release(arrays);
    }

    private void release(List<byte[]> arrays) {
        for (byte[] array : arrays) {
            Entry entry = requireNonNull(entries.get(array));
            if (--entry.holders == 0) {
                entry.account.close();
                entries.remove(array);
            }
        }
    }
}
