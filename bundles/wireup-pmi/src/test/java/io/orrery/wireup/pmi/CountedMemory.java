package io.orrery.wireup.pmi;

import io.orrery.base.ProblemException;

/** Holds up to 1 MiB. */
final class CountedMemory implements Memory {
    long held;

    @Override
    public void hold(long bytes) {
        if (held + bytes > 1 << 20) {
            throw new ProblemException("too much", "the limit is 1 MiB", "");
        }
        held += bytes;
    }

    @Override
    public void release(long bytes) {
        held -= bytes;
    }
}
