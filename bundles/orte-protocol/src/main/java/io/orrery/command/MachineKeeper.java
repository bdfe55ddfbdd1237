package io.orrery.command;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;

/** The service by which a run-time that is kept warm runs its jobs. */
public interface MachineKeeper {
    /** Runs one job at a time, each as {@code Orrery.run} does, but leaves its daemons for the next. Use it from one thread. */
    interface Kept extends AutoCloseable {
        /** Call it only when the last job has ended. */
        Job run(JobSpec job);

        /** Returns whether the last job has left nothing behind that the next could notice. */
        boolean isAsNew();

        @Override
        void close();
    }

    /** @param onSpoiled told, on any thread, when the daemons that are kept are no longer those that a new run would get */
    Kept keep(Runnable onSpoiled);
}
