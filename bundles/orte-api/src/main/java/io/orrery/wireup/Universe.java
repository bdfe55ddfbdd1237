package io.orrery.wireup;

import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.osgi.annotation.versioning.ProviderType;

/**
 * The other jobs of the virtual machine, and the names that they publish. Safe from any thread. Each future completes
 * on
 * the event thread, perhaps with a {@link ProblemException}; or never, if this job ends first.
 */
@ProviderType
public interface Universe {
    /** Another job. Its name and secret are those of its own {@link WireupJob}. */
    record OtherJob(String name, String secret, JobMap map) {}

    /**
     * The job that spawned this one.
     *
     * @param handover what it gave to {@link #spawn}
     */
    record Parent(String name, Map<String, String> handover) {}

    /**
     * Starts more ranks, with this job's options, and completes when they all run. They never queue, and they share
     * this
     * job's output and its fate.
     *
     * @param mustJoin whether the caller will wait for them to join, so that their leaving without doing so is a
     *     failure
     */
    CompletableFuture<OtherJob> spawn(List<Program> programs, Map<String, String> handover, boolean mustJoin);

    /**
     * As {@link #spawn(List, Map, boolean)}, with the keys of {@code MPI_Comm_spawn}'s info, such as {@code host}, {@code add-host} and {@code map_by}.
     * The user is warned of each that is not obeyed.
     *
     * @param info one for each program
     * @throws IllegalArgumentException if the lists differ in length
     */
    CompletableFuture<OtherJob> spawn(
            List<Program> programs, List<Map<String, String>> info, Map<String, String> handover, boolean mustJoin);

    /**
     * Publishes a value until this job ends. It fails if the job has already published the name.
     *
     * @param once whether the first lookup takes it away
     */
    CompletableFuture<Void> publish(String name, byte[] value, boolean once);

    /** Finds this job's value, or else another's. It waits for up to so long for one to be published. */
    CompletableFuture<Optional<byte[]>> lookup(String name, Duration patience);

    /** Completes with whether this job had published the name. */
    CompletableFuture<Boolean> unpublish(String name);

    /** Describes a running job. */
    CompletableFuture<OtherJob> describe(String job);

    /**
     * Gathers one contribution from each node that has one of some ranks of several jobs. It fails if one of the jobs
     * ends first.
     *
     * @param ranks by job; empty for all of a job's
     * @param represented the jobs whose ranks on this node the contribution stands for
     */
    CompletableFuture<List<byte[]>> meet(Map<String, BitSet> ranks, Set<String> represented, byte[] contribution);

    /** As the other {@code meet}, but only calls with the same tag meet, so several may be open over the same ranks. */
    CompletableFuture<List<byte[]>> meet(
            String tag, Map<String, BitSet> ranks, Set<String> represented, byte[] contribution);

    /**
     * Sends a signal to ranks of a job. It fails if the job has ended, or lacks one of the ranks.
     *
     * @param ranks empty for all
     */
    CompletableFuture<Void> signal(String job, BitSet ranks, int signal);

    /** Completes with the pid of each rank of a running job, or 0 for a rank that does not run. */
    CompletableFuture<List<Integer>> processIds(String job);

    /**
     * Sends to this component's session on a node of a job. It arrives from node -1. It fails if that job has ended.
     */
    CompletableFuture<Void> send(String job, int node, byte[] message);
}
