package io.orrery.wireup;

import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.osgi.annotation.versioning.ProviderType;

/** A job, as a wire-up component on one node sees it. Safe from any thread; calls take effect in their order. */
@ProviderType
public interface WireupJob {
    /** Returns a name that no other job has. It is no secret. */
    String name();

    /** Returns 128 random bits in hex, the same on all nodes, that only the job's owner can learn. */
    String secret();

    JobMap map();

    /** Returns the map's nodes as they know each other: in a job of several, {@code localhost} is replaced by that host's name. */
    default List<String> hostNames() {
        return map().nodes();
    }

    /** Returns the command, own variables, directory and number of ranks of each program. */
    List<Program> programs();

    /** Returns this node's index in the map. */
    int node();

    Settings settings();

    /** Returns this node's hardware. */
    Topology topology();

    /**
     * Writes this node's hardware, devices included, as hwloc XML into the job's directory.
     *
     * @param done gets the file on the event thread, or nothing if it cannot be made
     */
    void topologyFile(Consumer<Optional<Path>> done);

    /** Returns the CPUs that a rank of this node is bound to; none if it is unbound. */
    CpuSet cpusOf(int rank);

    /** Returns how many CPUs each rank was placed with, bound or not: the n of {@code PE=n}, or the scheduler's CPUs per task, or 1. */
    default int cpusPerRank() {
        return 1;
    }

    /** Returns whether the ranks on this node outnumber its CPUs. */
    boolean isOversubscribed();

    /** Returns a private directory for this job, created at the first call and removed when the job ends. If {@code orte_create_session_dirs} is false, it is neither. */
    Path directory();

    /** Returns another such directory, in shared memory where the node has it. */
    Path sharedMemoryDirectory();

    /** Returns where that directory will be, without creating it; nothing if it would not be created. */
    Optional<Path> sharedMemoryPath();

    /**
     * Returns TCP port numbers from {@code wireup_base_ports} that are the same on all of the job's nodes. There is one for each program and one more, and at least {@code wireup_base_ports_per_job}.
     * They were free on every node, and until this job ends Orrery gives them to no other job there, whoever launches it.
     *
     * <p>Make the first call from {@link Wireup#open}, on any node: it waits for the other nodes. Otherwise there are only {@code wireup_base_ports_per_job} ports, which
     * no other job of the virtual machine has, and which nothing has tested.
     *
     * @throws ProblemException if too few are left
     */
    List<Integer> ports();

    /** Returns the job that spawned this one, if any did. */
    Optional<Universe.Parent> parent();

    Universe universe();

    /** Runs a task on the event thread after a while, unless the job has ended. */
    void after(Duration delay, Runnable task);

    /**
     * Counts memory that the component is about to keep for the job against the daemon's heap, so that a job with too
     * much data fails alone. What is not released before is released when the job ends.
     *
     * @throws ProblemException naming the limit, if the daemon cannot hold so much more. Let it pass, to fail the job.
     */
    default void holdMemory(long bytes) {}

    /** Gives back some of what {@link #holdMemory} has counted. */
    default void releaseMemory(long bytes) {}

    /**
     * Returns whether the job goes on when a rank dies. Then {@link #allgather} and {@link Universe#meet} do not wait for a node whose
     * participants have all ended, and may lack its contribution.
     */
    default boolean survivesDeaths() {
        return false;
    }

    /** Returns whether the job is so large that fences should carry no data, and a peer's be fetched on demand. */
    boolean fetchesOnDemand();

    /**
     * Gathers one contribution from each node that has one of the ranks. Call it once all of those here have arrived,
     * and for the same ranks again only after it is done. If it fails, the job does.
     *
     * @param ranks empty for the whole job
     * @param done gets all contributions, this node's included, on the event thread
     */
    void allgather(BitSet ranks, byte[] contribution, Consumer<List<byte[]>> done);

    /** Sends to this component's session on a node of the job, which may be this one. It keeps the array. */
    void send(int node, byte[] message);

    /**
     * Listens on a Unix socket for processes of the job's owner, until the job ends. Call it from {@link Wireup#open}.
     *
     * @param acceptor gets each connection on the event thread, and returns what takes its bytes
     * @return the socket's name in the abstract namespace
     */
    String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor);

    /** A rank has begun to speak the protocol. From now on its peers must join too, and it must finalize. */
    void joined(int rank);

    /** A rank has said goodbye. Call this before the rank is answered. */
    void finalized(int rank);

    /**
     * Adds text to a rank's output, and completes when it is written.
     *
     * @param topic unless it is empty, only the job's first text with this topic is shown, and the others are counted
     */
    CompletableFuture<Void> print(int rank, Output.Channel channel, String text, String topic);

    /** A rank asks for the job to end. */
    void abort(int rank, int status, String message);

    /** Ends the job with status 1. */
    void fail(Problem problem);
}
