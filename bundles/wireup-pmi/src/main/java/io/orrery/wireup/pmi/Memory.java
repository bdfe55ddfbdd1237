package io.orrery.wireup.pmi;

import io.orrery.base.ProblemException;

/** Counts what the server keeps against the daemon's heap. */
interface Memory {
    /** @throws ProblemException naming the limit, if the daemon cannot hold so much more */
    void hold(long bytes);

    void release(long bytes);
}
