package io.orrery.node.wireup;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.daemon.Fabric;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.linux.process.Child;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.node.job.NodeServices;
import io.orrery.node.process.RankProcess;
import io.orrery.node.session.JobSession;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Order;
import io.orrery.protocol.Question;
import io.orrery.protocol.Report;
import io.orrery.support.ComponentCalls;
import io.orrery.support.Installer;
import io.orrery.support.JobGuard;
import io.orrery.support.LoadErrors;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The wire-up components of one job on this node. Confined to the event loop, but for the calls that may block. */
public final class JobWireup {
    public static final Variable<Long> FULL_MODEX_CUTOFF = Variable.of(
                    "orte_full_modex_cutoff",
                    ValueType.UNSIGNED_INT,
                    0xffffffffL,
                    "With this many ranks or more, fences carry no data, and a peer's is fetched on demand")
            .withSynonym("hostname_cutoff", Variable.Flag.DEPRECATED)
            .withSynonym("ompi_hostname_cutoff", Variable.Flag.DEPRECATED);

    private final int job;
    private final Launch launch;
    private final NodeServices node;
    private final JobSession session;
    private final JobPorts ports;
    private final JobGuard guard;
    private final RankProgress progress;
    private final List<GuardedSession> components = new CopyOnWriteArrayList<>();
    private final SingletonGuard singletonGuard = new SingletonGuard();
    private Selection<Wireup> selection = new Selection<>(List.of(), List.of());
    private RankJars rankJars = new RankJars(List.of());
    private Fabric.@Nullable Peers peers;
    private volatile @Nullable WireupServices services;

    /** @param guard for the components alone: it is closed with them, before the job's own */
    public JobWireup(
            int job,
            Launch launch,
            NodeServices node,
            JobSession session,
            JobPorts ports,
            JobGuard guard,
            Runnable onFirstJoin) {
        this.job = job;
        this.launch = launch;
        this.node = node;
        this.session = session;
        this.ports = ports;
        this.guard = guard;
        progress = new RankProgress(job, node.head(), onFirstJoin);
    }

    /** Fixes the job's versions of the grpcomm, wireup and pmix components. This may block. */
    public void select(List<Installer.RankJar> forRanks) {
        rankJars = new RankJars(forRanks);
        peers = (launch.daemons().size() > 1 ? node.fabric() : Fabric.ALONE).open(job, launch, this::onMessage);
        selection = node.selector().select(Wireup.FRAMEWORK, launch.settings());
    }

    /** Returns what the job has selected here, for the head to compare with its other nodes. */
    public Report.Prepared prepared() {
        var used = new ArrayList<JobComponent>();
        for (Lease<Wireup> lease : selection.winners()) {
            used.add(JobComponent.of(Wireup.FRAMEWORK.name(), lease.name(), lease.version()));
        }
        for (Lease<Grpcomm> lease : requireNonNull(peers).components()) {
            used.add(JobComponent.of(Grpcomm.FRAMEWORK.name(), lease.name(), lease.version()));
        }
        used.addAll(rankJars.components());
        var declined = new ArrayList<String>();
        for (Selection.Answer answer : selection.answers()) {
            if (answer.offer() instanceof Offer.Decline decline && !LoadErrors.isOne(decline)) {
                declined.add(Wireup.FRAMEWORK.name() + ":" + answer.component());
            }
        }
        return new Report.Prepared(job, List.copyOf(used), declined);
    }

    /** Opens the components, and returns the most descriptors that they take for one rank. This may block. */
    public int open() {
        var shared = new WireupServices(job, launch, node, session, guard, requireNonNull(peers), progress);
        services = shared;
        rankJars.writeTo(session);
        var replaced = new HashSet<String>();
        for (Lease<Wireup> lease : selection.winners()) {
            replaced.addAll(callsOf(lease).call("replaces", () -> lease.get().replaces(launch.settings())));
        }
        int descriptors = 0;
        for (Lease<Wireup> lease : selection.winners()) {
            if (!replaced.contains(lease.name())) {
                var component = new GuardedSession(callsOf(lease), guard);
                components.add(component);
                lease.onRevoked(shared::fail);
                descriptors += component.open(lease.get(), new ComponentPort(component, shared, ports));
            }
        }
        return descriptors;
    }

    private ComponentCalls callsOf(Lease<Wireup> lease) {
        // Past the guard, so that a trace reaches the log also when the job is over.
        return new ComponentCalls(
                Wireup.FRAMEWORK,
                lease,
                node.host(),
                trace -> node.loop().execute(() -> node.head().accept(new Report.Logged(job, trace))));
    }

    /** Lets each component add to a rank that is about to start. Returns false if one has failed the job. */
    public boolean prepare(int rank, RankProcess process, Map<String, String> environment) {
        progress.onStarting(rank);
        rankJars.addTo(environment);
        for (GuardedSession component : components) {
            if (!component.call(
                    "prepare", opened -> opened.prepare(new Setup(rank, environment, process, component)))) {
                return false;
            }
        }
        if (launch.map().size() > 1) {
            singletonGuard.protect(environment);
        }
        return true;
    }

    public void reportExit(int rank, Child.Exit exit) {
        Inspection.Progress reached = progress.of(rank);
        node.head()
                .accept(new Report.Exited(
                        job,
                        rank,
                        exit.code(),
                        exit.signal(),
                        reached,
                        requireNonNull(services).fences()));
        if (reached == Inspection.Progress.NEVER_JOINED && (exit.code() != 0 || exit.signal() != 0)) {
            singletonGuard.takeHint(selection).ifPresent(launch.settings()::warn);
        }
        for (GuardedSession component : components) {
            component.call("ended", opened -> opened.ended(rank));
        }
    }

    public void onDied(Order.Died death) {
        for (GuardedSession component : components) {
            component.call("died", opened -> opened.died(death.name(), death.rank(), death.code(), death.signal()));
        }
    }

    public Inspection.Progress progressOf(int rank) {
        return progress.of(rank);
    }

    public List<Wait> waits() {
        var waits = new ArrayList<Wait>();
        for (GuardedSession component : components) {
            component.call("waits", opened -> waits.addAll(List.copyOf(opened.waits())));
        }
        return waits;
    }

    /** @param fromNode -1 for another job */
    public void onMessage(int fromNode, String name, byte[] message) {
        for (GuardedSession component : components) {
            if (component.name().equals(name)) {
                component.call("onMessage", opened -> opened.onMessage(fromNode, message));
            }
        }
    }

    public void onAnswer(int token, Question.Answer answer) {
        requireNonNull(services).questions.onAnswer(token, answer);
    }

    /** Ends the sessions. */
    public void close() {
        guard.close();
        session.closeSockets();
        List<GuardedSession> open = List.copyOf(components);
        components.clear();
        for (GuardedSession component : open) {
            component.call("close", Wireup.Session::close);
        }
        WireupServices shared = services;
        if (shared != null) {
            shared.memory.close();
        }
    }

    /** Gives the components back. This may block. */
    public void release() {
        try {
            selection.close();
        } finally {
            if (peers != null) {
                peers.close();
            }
        }
    }

    private record Setup(int rank, Map<String, String> environment, RankProcess process, GuardedSession component)
            implements RankSetup {
        @Override
        public void set(String name, String value) {
            environment.put(requireNonNull(name, "name"), requireNonNull(value, "value"));
        }

        @Override
        public void setDefault(String name, String value) {
            environment.putIfAbsent(requireNonNull(name, "name"), requireNonNull(value, "value"));
        }

        @Override
        public Socket connect(String variable, Consumer<byte[]> receiver) {
            return process.connect(variable, component.receiver(receiver));
        }
    }
}
