package io.orrery.api;

import io.orrery.base.ProblemException;
import io.orrery.mca.Inventory;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/**
 * A distributed virtual machine: daemons on a set of nodes, ready to run jobs. If a node is lost, the jobs on it fail
 * and the others go on.
 */
@ProviderType
public interface Dvm extends AutoCloseable {
    /** Returns the name that it was started with, or one that was made up. */
    String name();

    /**
     * Runs a job when its turn has come and enough slots are free. With a journal, it returns once the job is safely there. If a job with the same
     * {@linkplain JobSpec.Builder#key key} was submitted before, it returns that one.
     *
     * @throws ProblemException if the job is refused before anything has started, as one that can never fit is
     */
    Job submit(JobSpec job);

    /** Finds a job again: one that waits or runs, one that has failed, or one of the last {@code orte_job_history_size} that have ended. */
    Optional<Job> attach(int id);

    /** Returns the jobs that {@link #attach} finds, by id. */
    List<JobStatus> jobs();

    /** Returns why a job has ended, however long ago. It is empty if the job has not, or if no job has that id. */
    Optional<EndReason> reasonOf(int id);

    /**
     * Passes the events so far to the receiver, in order and on the calling thread.
     *
     * @param since the {@linkplain DvmEvent#sequence sequence} of the last event that is not wanted; 0 for all
     */
    void events(long since, Consumer<DvmEvent> receiver);

    /**
     * As {@link #events}, on another thread, and then for each later event until the subscription or the machine is closed. A listener that is slow misses
     * nothing, and holds up no job.
     */
    Subscription subscribe(long since, Consumer<DvmEvent> listener);

    /** Returns the nodes, those that are lost or have left included. */
    List<NodeStatus> nodes();

    /** Returns the same nodes, each with its state, memory and GPUs. */
    List<NodeDetails> nodeDetails();

    /**
     * Brings nodes in, all of them or none, and takes back any that are lost, draining or drained. A node that the machine
     * knows keeps its slots, unless a count is given. New nodes get the components that were {@linkplain #install installed}.
     * Running jobs notice nothing, and waiting ones may start.
     *
     * @param hosts a relative file is found from the directory in which the machine was started
     * @return completes when the nodes take jobs. If it fails, with a {@link ProblemException}, the daemons that it started
     *     have been ended.
     */
    CompletableFuture<Void> add(Hosts hosts);

    /**
     * Lets a node's jobs end, and then lets it go. Once this has returned, the node gets no new job. A waiting job that does
     * not fit on the other nodes fails when its turn comes. Repeating it does no harm.
     *
     * @return completes when the node has {@linkplain NodeDetails.State#LEFT left} or is
     *     {@linkplain NodeDetails.State#DRAINED drained}, and at once for one that has no daemon. It fails with a {@link ProblemException} if there is no such node, or if that is
     *     lost or taken back first.
     */
    CompletableFuture<Void> drain(String host);

    /** Returns the version of each component that new jobs get. */
    List<Inventory.Installed> components();

    /**
     * Installs a component's jar on every node, or on none. New jobs get it, and an older version goes when its last
     * job has ended. This blocks until all nodes have it.
     *
     * @throws ProblemException with the node and the reason, if it cannot be loaded on one
     */
    void install(Path jar);

    /**
     * Removes a component from every node, or from none. The jobs that use it go on.
     *
     * @param component such as {@code wireup:pmi}, or {@code pmi} if only one framework has that name
     * @throws ProblemException if a node does not have it
     */
    void remove(String component);

    /**
     * Cancels the jobs that are left, waits for them to end, and frees everything. With a journal, the detached ones run when that is resumed. Repeating it does
     * nothing.
     *
     * <p>For a machine from {@link Orrery#connect} it only disconnects: the machine and its detached jobs go on.
     */
    @Override
    void close();

    /** As {@link #close}, and it ends a machine from {@link Orrery#connect} too, as {@code orrery dvm stop} does. */
    default void stop() {
        close();
    }
}
