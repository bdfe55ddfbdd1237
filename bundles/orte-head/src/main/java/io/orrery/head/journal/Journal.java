package io.orrery.head.journal;

import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.head.job.Outcome;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import io.orrery.support.json.JsonObject;
import java.time.Instant;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records what is submitted and how it ends. Records reach the file in the order of the calls. Safe from any thread, and only {@link #submitted} blocks. */
public final class Journal {
    public static final Variable<String> FILE = Variable.string(
                    VariableNames.ORTE_JOURNAL,
                    "Record the DVM's jobs and their ends in this file, and go on from what it holds")
            .with(Variable.Flag.PER_DVM);

    /** That of a virtual machine that keeps none. */
    public static final Journal NONE = new Journal(null);

    private final @Nullable JournalWriter writer;

    Journal(@Nullable JournalWriter writer) {
        this.writer = writer;
    }

    public boolean isKept() {
        return writer != null;
    }

    /**
     * Returns once the job is on the disk.
     *
     * @throws ProblemException if it is not
     */
    public void submitted(int job, Instant time, int size, JobSpec spec) {
        if (writer != null) {
            writer.appendJob(Records.submitted(job, time, size, spec), spec.environment());
        }
    }

    public void held(int job, boolean held, Runnable then) {
        append(() -> Records.held(job, held), true, then);
    }

    /** @param attempt the one that will follow */
    public void retrying(int job, OptionalInt task, int attempt) {
        append(() -> Records.retrying(job, task, attempt), false, () -> {});
    }

    public void taskEnded(int job, int task, Outcome outcome, Runnable then) {
        append(() -> Records.taskEnded(job, task, outcome), false, then);
    }

    public void ended(int job, Ending ending, Runnable then) {
        append(() -> Records.ended(job, ending), true, then);
    }

    /** @param then runs on any thread once the record would outlive this process, or could not be written for now */
    private void append(Supplier<JsonObject> record, boolean sync, Runnable then) {
        if (writer == null) {
            then.run();
        } else {
            writer.append(record, sync, then);
        }
    }

    /** Writes what is left, and unlocks the file. This blocks for a bounded time. */
    public void close() {
        if (writer != null) {
            writer.close();
        }
    }
}
