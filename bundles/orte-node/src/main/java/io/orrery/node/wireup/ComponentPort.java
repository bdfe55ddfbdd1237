package io.orrery.node.wireup;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.api.Output;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.protocol.FaultTolerance;
import io.orrery.protocol.Launch;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Question;
import io.orrery.protocol.Report;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Universe;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A job as one wire-up component sees it. The component's name keeps its messages apart from the others'. Arguments are
 * checked here, so that a mistake is thrown at the component that made it.
 */
final class ComponentPort implements WireupJob {
    private final GuardedSession component;
    private final WireupServices services;
    private final JobPorts ports;
    private final Launch launch;

    /** The worker that calls {@link Wireup#open}, which may wait for other nodes. */
    private final Thread opener = Thread.currentThread();

    ComponentPort(GuardedSession component, WireupServices services, JobPorts ports) {
        this.component = component;
        this.ports = ports;
        this.services = services;
        launch = services.launch;
    }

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
    public List<String> hostNames() {
        return launch.hostNames();
    }

    @Override
    public List<Program> programs() {
        var programs = new ArrayList<Program>();
        for (Launch.Command command : launch.programs()) {
            Program.Builder program = Program.of(command.arguments()).toBuilder()
                    .ranks(map().programSizes().get(programs.size()))
                    .directory(command.directory());
            command.variables().forEach(program::variable);
            programs.add(program.build());
        }
        return programs;
    }

    @Override
    public CompletableFuture<Void> print(int rank, Output.Channel channel, String text, String topic) {
        return services.questions.tell(new Question.Print(
                Objects.checkIndex(rank, map().size()),
                requireNonNull(channel, "channel"),
                requireNonNull(text, "text"),
                requireNonNull(topic, "topic")));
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
        return services.node.topology();
    }

    @Override
    public void topologyFile(Consumer<Optional<Path>> done) {
        services.topologyFile(file -> component.callBack("the callback of topologyFile", () -> done.accept(file)));
    }

    @Override
    public CpuSet cpusOf(int rank) {
        return launch.cpusOf(rank);
    }

    @Override
    public boolean isOversubscribed() {
        return services.oversubscribed;
    }

    @Override
    public boolean survivesDeaths() {
        return FaultTolerance.of(settings()).isOn();
    }

    @Override
    public boolean fetchesOnDemand() {
        return map().size() >= settings().get(JobWireup.FULL_MODEX_CUTOFF);
    }

    @Override
    public Path directory() {
        return services.session.directory();
    }

    @Override
    public Optional<Path> sharedMemoryPath() {
        return services.session.sharedMemoryPath();
    }

    @Override
    public Path sharedMemoryDirectory() {
        return services.session.sharedMemoryDirectory();
    }

    @Override
    public void holdMemory(long bytes) {
        services.memory.hold(requireSize(bytes));
    }

    @Override
    public void releaseMemory(long bytes) {
        services.memory.release(requireSize(bytes));
    }

    private static long requireSize(long bytes) {
        return Objects.checkIndex(bytes, Long.MAX_VALUE / 2);
    }

    @Override
    public void allgather(BitSet ranks, byte[] contribution, Consumer<List<byte[]>> done) {
        Objects.checkFromToIndex(0, ranks.length(), map().size());
        services.allgather(
                component.name(),
                ranks.cardinality() == map().size() ? new BitSet() : (BitSet) ranks.clone(),
                requireNonNull(contribution, "contribution"),
                all -> component.callBack("the callback of allgather", () -> done.accept(all)));
    }

    @Override
    public void send(int node, byte[] message) {
        services.send(
                component.name(), Objects.checkIndex(node, map().nodes().size()), requireNonNull(message, "message"));
    }

    @Override
    public String listen(Function<RankSetup.Socket, Consumer<byte[]>> acceptor) {
        return services.session.listen(socket -> {
            var receiver = new AtomicReference<Consumer<byte[]>>(bytes -> {});
            component.callBack("the acceptor of listen", () -> receiver.set(acceptor.apply(socket)));
            return component.receiver(requireNonNull(receiver.get()));
        });
    }

    @Override
    public void joined(int rank) {
        advance(rank, Inspection.Progress.JOINED);
    }

    @Override
    public void finalized(int rank) {
        advance(rank, Inspection.Progress.FINALIZED);
    }

    private void advance(int rank, Inspection.Progress next) {
        Objects.checkIndex(rank, map().size());
        services.guard.execute(() -> services.progress.set(rank, next));
    }

    @Override
    public void abort(int rank, int status, String message) {
        services.report(new Report.Aborted(
                services.job, Objects.checkIndex(rank, map().size()), status, requireNonNull(message, "message")));
    }

    @Override
    public void fail(Problem problem) {
        services.fail(requireNonNull(problem, "problem"));
    }

    @Override
    public List<Integer> ports() {
        if (Thread.currentThread().equals(opener)) {
            return ports.await(PortRange.FOR_WIREUP, PortRange.countForWireup(services.node.settings(), map()));
        }
        return ports.agreed(PortRange.FOR_WIREUP).orElseGet(this::reservedPorts);
    }

    private List<Integer> reservedPorts() {
        Settings settings = services.node.settings();
        if (launch.seats().reservedPorts().size() < settings.get(PortRange.PER_JOB)) {
            throw new ProblemException(PortRange.shortage("running jobs hold all of " + settings.get(PortRange.RANGE)));
        }
        return List.copyOf(launch.seats().reservedPorts());
    }

    @Override
    public int cpusPerRank() {
        return launch.seats().cpusPerRank();
    }

    @Override
    public Optional<Universe.Parent> parent() {
        return launch.parent();
    }

    @Override
    public Universe universe() {
        return services.questions.universeOf(component.name());
    }

    @Override
    public void after(Duration delay, Runnable task) {
        requireNonNull(delay, "delay");
        services.guard.execute(
                () -> services.guard.after(delay, () -> component.callBack("a task given to after", task)));
    }
}
