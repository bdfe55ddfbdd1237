package io.orrery.node;

import io.orrery.api.Inspection;
import io.orrery.base.Problem;
import io.orrery.mca.Settings;
import io.orrery.protocol.Launch;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A job as one wire-up component sees it. Its name keeps its messages apart from the other components'. */
record ComponentPort(String component, JobWireup job, Launch launch) implements WireupJob {
    @Override
    public String name() {
        return launch.name();
    }

    @Override
    public String secret() {
        return launch.secret();
    }

    @Override
    public JobMap map() {
        return launch.map();
    }

    @Override
    public int node() {
        return launch.node();
    }

    @Override
    public Settings settings() {
        return launch.settings();
    }

    @Override
    public Topology topology() {
        return job.topology();
    }

    @Override
    public void topologyFile(Consumer<Optional<Path>> done) {
        job.topologyFile(done);
    }

    @Override
    public CpuSet cpusOf(int rank) {
        return launch.cpusOf(rank);
    }

    @Override
    public boolean isOversubscribed() {
        return job.isOversubscribed();
    }

    @Override
    public boolean fetchesOnDemand() {
        return map().size() >= settings().get(JobWireup.FULL_MODEX_CUTOFF);
    }

    @Override
    public Path directory() {
        return job.directory();
    }

    @Override
    public Optional<Path> sharedMemoryPath() {
        return job.sharedMemoryPath();
    }

    @Override
    public Path sharedMemoryDirectory() {
        return job.sharedMemoryDirectory();
    }

    @Override
    public void allgather(BitSet ranks, byte[] contribution, Consumer<List<byte[]>> done) {
        job.allgather(
                component,
                ranks.cardinality() == map().size() ? new BitSet() : (BitSet) ranks.clone(),
                contribution,
                done);
    }

    @Override
    public void send(int node, byte[] message) {
        job.send(component, node, message);
    }

    @Override
    public String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor) {
        return job.listeners.listen(acceptor);
    }

    @Override
    public void joined(int rank) {
        job.advance(rank, Inspection.Progress.JOINED);
    }

    @Override
    public void finalized(int rank) {
        job.advance(rank, Inspection.Progress.FINALIZED);
    }

    @Override
    public void abort(int rank, int status, String message) {
        job.abort(rank, status, message);
    }

    @Override
    public void fail(Problem problem) {
        job.fail(problem);
    }

    @Override
    public List<Integer> ports() {
        return job.ports();
    }

    @Override
    public Optional<Universe.Parent> parent() {
        return launch.parent();
    }

    @Override
    public Universe universe() {
        return job.questions.universeOf(component);
    }

    @Override
    public void after(Duration delay, Runnable task) {
        job.after(delay, task);
    }
}
