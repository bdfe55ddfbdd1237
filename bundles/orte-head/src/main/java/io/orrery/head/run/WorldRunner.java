package io.orrery.head.run;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Inspection;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.head.events.Timeline;
import io.orrery.head.input.InputPump;
import io.orrery.head.job.Death;
import io.orrery.head.job.JobEffect;
import io.orrery.head.job.Milestone;
import io.orrery.head.job.Verdict;
import io.orrery.head.job.World;
import io.orrery.head.names.JobDirectory;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.nodes.LaunchComponents;
import io.orrery.head.ports.WorldPorts;
import io.orrery.head.preload.FileSender;
import io.orrery.head.queue.Slots;
import io.orrery.head.reports.NodeReports;
import io.orrery.head.reports.PlacementReports;
import io.orrery.head.settings.JobSettings;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.hosts.HostPool;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Mpir;
import io.orrery.protocol.Order;
import io.orrery.protocol.Preloading;
import io.orrery.protocol.Question;
import io.orrery.protocol.Report;
import io.orrery.support.Problems;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects one {@link World} to its daemons: it sorts their reports, and carries out the effects that concern it. Confined to the event loop. */
public final class WorldRunner implements JobDirectory.Entry {
    /** Nobody attaches a debugger sooner, and a job that has ended by then loads nothing for one. */
    private static final Duration DEBUGGER_DELAY = Duration.ofMillis(500);
    /** What a launch is made from. */
    record Request(
            JobSettings settings,
            Slots.Grant grant,
            Optional<Universe.Parent> parent,
            Timeline timeline,
            Optional<InputPump> input) {}

    /** Completes when all ranks have started. It fails if the launch is called off before any has. */
    final CompletableFuture<Universe.OtherJob> running = new CompletableFuture<>();

    final Inspector inspector;
    final StackCollector stacks;
    final WorldPorts ports;

    private final World world;
    private final Request request;
    private final JobParts job;
    private final JobServices services;
    private final Universe.OtherJob identity;
    private final List<Integer> daemons;
    private final Map<Integer, Integer> nodeOfDaemon = new HashMap<>();
    private final LaunchComponents components = new LaunchComponents();

    /** Present if the rank that gets the input reads it itself. */
    private final Optional<DescriptorInput> lentInput;

    private @Nullable FileSender files;
    private @Nullable MpirStarter mpir;

    WorldRunner(World world, Request request, JobParts job, JobServices services) {
        this.world = world;
        this.request = request;
        this.job = job;
        this.services = services;
        identity = new Universe.OtherJob(
                nameOf(world.id()),
                services.secrets().nextHex(16),
                world.group().map());
        daemons = services.daemons().of(request.grant().placement());
        for (int daemon : daemons) {
            nodeOfDaemon.put(daemon, nodeOfDaemon.size());
        }
        inspector = new Inspector(world, job.guard(), this::broadcast);
        stacks = new StackCollector(world, request.settings().settings(), job.guard(), this::broadcast);
        ports = new WorldPorts(identity, services.ports(), this::broadcastSoon);
        lentInput = runsHere(world.inputRank()) ? request.input().orElseThrow().toLend() : Optional.empty();
    }

    private String nameOf(int launch) {
        return services.namePrefix() + "-" + launch;
    }

    private boolean runsHere(int rank) {
        JobMap map = identity.map();
        return rank >= 0 && rank < map.size() && daemons.get(map.nodeOf(rank)) == Daemons.HEAD;
    }

    @Override
    public int id() {
        return world.id();
    }

    @Override
    public Universe.OtherJob identity() {
        return identity;
    }

    @Override
    public int family() {
        return job.machine().roster().groupOf(0).job();
    }

    @Override
    public List<Integer> daemons() {
        return daemons;
    }

    @Override
    public boolean hasGone(int rank) {
        return world.endings().hasGone(rank);
    }

    @Override
    public void onNameFound() {
        world.endings().onNameFound();
    }

    @Override
    public void onDismissed(BitSet ranks) {
        world.endings().onDismissed(ranks);
    }

    @Override
    public int processIdOf(int rank) {
        Inspection.RankState state = world.endings().lastKnownOf(rank, Inspection.Activity.RUNNING);
        return state.activity() == Inspection.Activity.RUNNING ? state.pid() : 0;
    }

    @Override
    public void send(int node, Order order) {
        job.guard().run(() -> services.daemons().send(daemons.get(node), order));
    }

    private void broadcast(Order order) {
        services.daemons().broadcast(daemons, order);
    }

    /** The head's own node answers within the call, so a long exchange would otherwise grow the stack. */
    private void broadcastSoon(Order order) {
        job.guard().execute(() -> broadcast(order));
    }

    Slots.Grant grant() {
        return request.grant();
    }

    public void onDaemonLost(int daemon, Problem problem) {
        Integer node = nodeOfDaemon.get(daemon);
        if (node != null) {
            job.guard().run(() -> job.machine().onNodeLost(world, node, problem));
        }
    }

    public void onReport(int daemon, Report report) {
        int node = nodeOfDaemon.getOrDefault(daemon, -1);
        if (report instanceof Report.Failed failed) {
            job.guard().run(() -> job.machine().onFailure(world, Verdict.failed(failed.status(), failed.problem())));
        } else if (report instanceof Report.StacksTaken taken) {
            job.guard().run(() -> stacks.onAnswer(taken));
        } else if (node >= 0 && !world.hasFinished(node)) {
            job.guard().run(() -> sort(node, report));
        }
    }

    /** Output, input and questions change no state, so they pass the machine by. */
    private void sort(int node, Report report) {
        if (report instanceof Report.Wrote wrote) {
            var taken = new Order.OutputTaken(id(), wrote.cost());
            job.output()
                    .write(
                            world.group().firstRank() + wrote.rank(),
                            wrote.channel(),
                            wrote.bytes().array(),
                            () -> send(node, taken));
        } else if (report instanceof Report.InputTaken taken) {
            request.input().orElseThrow().taken(node, taken.count());
        } else if (report instanceof Report.Stored) {
            requireNonNull(files).onStored(node);
        } else if (report instanceof Report.InputClosed closed) {
            closeInput(node, closed.read());
        } else if (report instanceof Report.Asked asked) {
            onQuestion(node, asked);
        } else if (report instanceof Report.PortsWanted wanted) {
            ports.onWanted(wanted);
        } else if (report instanceof Report.PortsClaimed claimed) {
            ports.onClaimed(node, claimed);
        } else if (report instanceof Report.Inspected answer) {
            inspector.onAnswer(node, answer);
        } else if (report instanceof Report.Warned warned) {
            job.notices().onNodeWarning(identity.map().nodes().get(node), warned.message());
        } else if (report instanceof Report.Prepared prepared) {
            job.callbacks().onComponents(prepared.used());
            Optional<Problem> difference =
                    components.onPrepared(identity.map().nodes().get(node), prepared);
            if (difference.isPresent()) {
                job.machine().onFailure(world, Verdict.failed(difference.get()));
            }
            job.machine().onReport(world, node, report);
        } else if (report instanceof Report.Stalled) {
            job.callbacks().onWireupStalled();
        } else {
            job.machine().onReport(world, node, report);
        }
    }

    private void closeInput(int node, long read) {
        if (request.input().isPresent()) {
            request.input().get().closed(node, read);
        }
    }

    private void onQuestion(int node, Report.Asked asked) {
        int token = asked.token();
        Consumer<Question.Answer> reply = answer -> send(node, new Order.Answered(id(), token, answer));
        if (asked.question() instanceof Question.Spawn wish) {
            var unused = job.callbacks()
                    .spawn(request.settings(), wish, identity)
                    .whenCompleteAsync(
                            (child, error) -> reply.accept(
                                    error == null ? Question.Answer.of(child) : refusal(Problems.of(error))),
                            job.guard());
        } else if (asked.question() instanceof Question.Print print) {
            print(print, () -> reply.accept(Question.Answer.of(List.of())));
        } else {
            services.directory().answer(this, node, asked.question(), reply);
        }
    }

    private void print(Question.Print print, Runnable then) {
        // An empty array would end the rank's stream.
        if (print.text().isEmpty() || job.notices().isRepeat(print.topic(), print.text())) {
            then.run();
        } else {
            job.output()
                    .write(
                            world.group().firstRank() + print.rank(),
                            print.channel(),
                            RawText.encode(print.text()),
                            then);
        }
    }

    /** An MPI library shows its user only a code, so the reason goes out as a warning too. */
    private Question.Answer refusal(Problem problem) {
        job.events()
                .warn("a spawn failed: " + problem.summary()
                        + (problem.remedy().isEmpty() ? "" : "; " + problem.remedy()));
        return Question.Answer.of(problem);
    }

    void carryOut(JobEffect.OfWorld effect) {
        if (effect instanceof JobEffect.NodeReached reached) {
            onNodeReached(reached.node(), reached.milestone());
        } else if (effect instanceof JobEffect.AllReached reached) {
            onAllReached(reached.milestone());
        } else if (effect instanceof JobEffect.Broadcast broadcast) {
            broadcast(broadcast.order());
        } else if (effect instanceof JobEffect.AnnounceDeath news) {
            Death death = news.death();
            broadcast(new Order.Died(id(), nameOf(death.world()), death.rank(), death.code(), death.signal()));
        } else if (effect instanceof JobEffect.RanksGone) {
            services.directory().onRanksGone();
        } else if (effect instanceof JobEffect.Prepare) {
            prepare();
        } else if (effect instanceof JobEffect.OpenOutput) {
            sendFilesAndOpenOutput();
        } else if (effect instanceof JobEffect.SpawnFailed failed) {
            running.completeExceptionally(new ProblemException(failed.problem()));
        } else if (lentInput.isEmpty()) {
            request.input()
                    .orElseThrow()
                    .start(
                            world.nodesRunning(world.inputRank()),
                            services.platform().readiness(),
                            bytes -> job.guard().execute(() -> sendInput(bytes)));
        }
    }

    private void sendInput(byte[] bytes) {
        for (int node : world.nodesRunning(world.inputRank())) {
            send(node, new Order.Input(id(), ByteBuffer.wrap(bytes)));
        }
    }

    private void prepare() {
        services.trace(id(), "is placed");
        request.timeline().addNodes(identity.map().nodes());
        Slots.Grant grant = request.grant();
        var launch = new Launch(
                identity.name(),
                identity.secret(),
                new Launch.Seats(
                        identity.map(),
                        daemons,
                        grant.atOnce(),
                        grant.placement()::cpusOf,
                        grant.placement()::allotmentOf,
                        daemons.size() > 1 ? ThisProcess.hostName() : "",
                        cpusPerRank(),
                        ports.reserved()),
                -1,
                request.settings().commandsWith(rankVariables()),
                request.settings().settings(),
                job.limits(),
                world.inputRank(),
                job.terminal(),
                request.parent(),
                lentInput);
        broadcast(new Order.Prepare(id(), () -> launch));
    }

    private Map<String, String> rankVariables() {
        var variables = new LinkedHashMap<>(services.daemons().rankVariables());
        if (world.group().job() != id()) {
            variables.put(
                    JobSettings.JOB_VARIABLE, Integer.toString(world.group().job()));
        }
        return variables;
    }

    /** In a heterogeneous allocation, it is what each rank has at least. */
    private int cpusPerRank() {
        int least = request.settings().request().policy().mapping().cpusPerRank();
        if (least > 0) {
            return least;
        }
        least = Integer.MAX_VALUE;
        HostPool pool = services.daemons().cluster().pool();
        for (Placement.Share share : request.grant().placement().shares()) {
            least = Math.min(least, pool.cpusPerSlot(share.node()));
        }
        return least;
    }

    private void sendFilesAndOpenOutput() {
        JobSettings launch = request.settings();
        if (!Preloading.of(launch.settings()).sendsAny()) {
            openOutput();
            return;
        }
        BooleanSupplier wanted = () -> world.state() == World.State.PREPARED;
        var sender = new FileSender(
                id(), daemons.size(), job.guard(), services.platform().workers(), this::broadcast, wanted);
        files = sender;
        sender.start(launch.settings(), launch.commands());
        var unused = sender.done.whenCompleteAsync(
                (nothing, error) -> job.guard().defer(() -> {
                    if (wanted.getAsBoolean() && error == null) {
                        openOutput();
                    } else if (wanted.getAsBoolean()) {
                        job.machine().onFailure(world, Verdict.failed(Problems.of(error)));
                    }
                }),
                job.guard());
    }

    private void openOutput() {
        PlacementReports.print(
                request.grant().placement(),
                world.group().job(),
                request.settings().settings(),
                job.output());
        Runnable open =
                () -> job.output().open(world.group(), () -> job.machine().onOutputOpened(world));
        if (job.log().isEmpty()) {
            open.run();
            return;
        }
        var unused = job.log()
                .get()
                .opened()
                .whenCompleteAsync(
                        (nothing, error) -> job.guard().defer(() -> {
                            if (error != null) {
                                job.machine().onFailure(Verdict.failed(Problems.of(error)));
                            } else if (world.state() == World.State.PREPARED) {
                                open.run();
                            }
                        }),
                        job.guard());
    }

    private void onNodeReached(int node, Milestone milestone) {
        request.timeline().mark(milestone, node);
        if (milestone == Milestone.DRAINED || milestone == Milestone.FINISHED) {
            closeInput(node, 0);
        }
        if (milestone == Milestone.FINISHED) {
            inspector.onNodeDone(node);
            stacks.onNodeDone(node);
        }
    }

    private void onAllReached(Milestone milestone) {
        request.timeline().mark(milestone);
        switch (milestone) {
            case PREPARED -> services.trace(id(), "is prepared on all its nodes");
            case STARTED -> {
                services.trace(id(), "is running");
                NodeReports.printProcesses(world, request.settings(), job.output());
                running.complete(identity);
                awaitDebugger();
            }
            case DRAINED -> {}
            case FINISHED -> {
                services.trace(id(), "has ended on all its nodes");
                if (mpir != null) {
                    mpir.close();
                }
            }
        }
    }

    private void awaitDebugger() {
        Settings settings = request.settings().settings();
        if (world.group().index() == 0 && settings.get(Mpir.STARTER)) {
            job.guard().after(settings.get(Mpir.HOLD) ? Duration.ZERO : DEBUGGER_DELAY, this::showToDebuggers);
        }
    }

    private void showToDebuggers() {
        if (world.state() == World.State.RUNNING) {
            List<List<String>> aliases = request.grant().placement().shares().stream()
                    .map(share -> List.copyOf(services.daemons().aliasesOf(share.node())))
                    .toList();
            mpir = new MpirStarter(
                    world, request.settings(), aliases, job.guard(), services.platform(), this::broadcast);
            mpir.start(inspector);
        }
    }
}
