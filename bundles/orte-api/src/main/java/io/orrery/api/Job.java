package io.orrery.api;

import io.orrery.base.ProblemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** A job that has been accepted. */
@ProviderType
public interface Job {
    /** Returns its number in its virtual machine, from 1. */
    int id();

    /** Returns how far it has come. */
    JobStatus status();

    /**
     * Returns the components that it holds on its nodes, or held when it ended: its {@code wireup} and {@code grpcomm}
     * components, and the {@code pmix} ones that were installed for its ranks. There are none until a node has checked it.
     */
    List<JobComponent> components();

    /** Returns what was submitted, {@linkplain JobSpec#withoutStreams without its streams}. It is empty for one that succeeded and has left the history. */
    Optional<JobSpec> spec();

    /** Returns why it has ended, once it has. For an array that has failed, it is why the first task did. */
    Optional<EndReason> reason();

    /** Returns how often it has been run again. For an array it is 0. */
    int attempt();

    /** Returns how far its tasks have come, if it is an array. */
    Optional<ArrayStatus> tasks();

    /** Returns its {@linkplain JobSpec.Builder#outputFile output file}, if it has one that is the same for all its tasks. It may not exist yet. */
    default Optional<Path> outputFile() {
        return spec().flatMap(job -> job.outputFileOf(id(), OptionalInt.empty()));
    }

    /** As {@link #outputFile()}, for the task with this index. */
    default Optional<Path> outputFile(int task) {
        return spec().flatMap(job -> job.outputFileOf(id(), OptionalInt.of(task)));
    }

    boolean isHeld();

    /**
     * Keeps it from starting until {@link #release}. What runs goes on, but no further task or retry starts. It does nothing to a job that has ended.
     *
     * @throws ProblemException for a job of {@link Orrery#run}, which has no queue
     */
    void hold();

    void release();

    /** Completes, never exceptionally, once every rank is gone, the output is written and nothing is left behind. */
    CompletableFuture<JobResult> result();

    /** Adds a listener for the events from now on. It always gets {@link JobEvent.Ended}, however late it comes. */
    void listen(Consumer<JobEvent> listener);

    /** As {@link #listen}, for a listener that can be removed. Each event comes with its job, task and time. */
    Subscription subscribe(Consumer<TimedEvent> listener);

    /** Asks the nodes what the ranks do, and who waits for whom. It completes within seconds, even if one is silent. */
    CompletableFuture<Inspection> inspect();

    /**
     * Takes each rank's stack, which stops the rank for a moment. It completes a few seconds after
     * {@code orte_timeout_for_stack_trace} at the latest. Of an array it looks at the task that has run longest.
     */
    CompletableFuture<Stacks> stacks();

    /** As {@link #signal(int, int)}, for all ranks. */
    void signal(int signal);

    default void signal(Signal signal) {
        signal(signal.number());
    }

    default void signal(int rank, Signal signal) {
        signal(rank, signal.number());
    }

    /**
     * Sends a signal to one rank's process group. A rank that is about to start gets it then, and one that has ended gets nothing.
     *
     * @throws IllegalArgumentException unless the signal is from 1 to 64
     * @throws ProblemException if the job still waits to start, or has no such rank
     */
    void signal(int rank, int signal);

    /**
     * As {@link #signal(int)}, for a signal by which a batch system warns of the job's end. A rank that has just had it
     * from there does not get it again. Then the ranks have {@code odls_base_checkpoint_timeout} to save their state, in
     * which neither a rank's failure nor a first {@link #cancel()} ends them.
     */
    default void warn(int signal) {
        signal(signal);
    }

    /** Ends the job as SIGTERM ends {@code orrery run}: the ranks get SIGTERM, then SIGKILL, and the status is 143. */
    default void cancel() {
        cancel(15);
    }

    /**
     * Ends the job because its owner got this signal. A second call skips the grace period.
     *
     * @throws IllegalArgumentException unless the signal is from 1 to 64
     */
    void cancel(int signal);

    default void cancel(Signal signal) {
        cancel(signal.number());
    }
}
