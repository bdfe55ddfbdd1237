package io.orrery.head.run;

import static java.util.Objects.requireNonNull;

import io.orrery.api.EndReason;
import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Stacks;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.events.EventLog;
import io.orrery.head.events.EventSink;
import io.orrery.head.events.Notices;
import io.orrery.head.events.Timeline;
import io.orrery.head.input.InputPump;
import io.orrery.head.job.Endings;
import io.orrery.head.job.JobEffect;
import io.orrery.head.job.JobMachine;
import io.orrery.head.job.Milestone;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import io.orrery.head.job.World;
import io.orrery.head.nodes.Daemons;
import io.orrery.head.output.Destination;
import io.orrery.head.output.JobFiles;
import io.orrery.head.output.MergedDestination;
import io.orrery.head.output.OutputPump;
import io.orrery.head.queue.Slots;
import io.orrery.head.reports.NodeReports;
import io.orrery.head.reports.PlacementReports;
import io.orrery.head.settings.JobSettings;
import io.orrery.head.settings.SpawnedJob;
import io.orrery.headline.Headline;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.protocol.Launch;
import io.orrery.protocol.Question;
import io.orrery.support.JobGuard;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.UniverseSize;
import io.orrery.support.VariableNames;
import io.orrery.wireup.Universe;
import java.io.InputStream;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job at the head. It feeds what happens to a {@link JobMachine}, carries out the machine's effects, and holds what the run has been lent, all behind
 * its guard. Confined to the event loop.
 */
public final class JobRunner {
    private static final Variable<Boolean> LINE_BUFFERED = Variable.flag(
                    VariableNames.IOF_BASE_LINE_BUFFERED,
                    "Give each rank a terminal as its standard output, so that C programs flush each line. Default: true on a terminal, and under mpirun")
            .atLevel(3);
    public static final Variable<Boolean> DO_NOT_LAUNCH = Variable.flag(
            VariableNames.ORTE_DO_NOT_LAUNCH,
            "Allocate and place the job, print the reports that are asked for, and start nothing");
    private static final Variable<Boolean> CHILDREN_APART = Variable.flag(
            VariableNames.ORTE_REPORT_CHILD_JOBS_SEPARATELY,
            "Where non-zero exits do not end the job, those of spawned ranks give a warning and not the status");
    private static final Variable<Boolean> STACKS_AT_LIMIT = Variable.flag(
            VariableNames.ORTE_GET_STACK_TRACES, "When a job passes its time limit, show the stacks of its ranks");

    public static final List<Variable<?>> VARIABLES =
            List.of(STACKS_AT_LIMIT, LINE_BUFFERED, DO_NOT_LAUNCH, CHILDREN_APART);

    /**
     * What is run.
     *
     * @param id by which the nodes know it. A task or a retry has one of its own.
     */
    public record Run(
            int id,
            JobSpec spec,
            JobSettings settings,
            Output output,
            Optional<InputStream> input,
            Optional<EventLog> log,
            Timeline timeline) {}

    /** Hears how the run goes, on the loop. Warnings may come from any thread. */
    public interface Owner extends EventSink {
        /** As {@link JobEffect.PublishEach}. */
        void publishEach(List<JobEvent> ofRanks);

        void onComponents(List<JobComponent> used);

        /** Its ranks are gone, and their slots are about to be given back. */
        void onRanksGone();

        void onEnded(Outcome outcome);
    }

    private final int id;
    private final Run run;
    private final JobServices services;
    private final Owner owner;
    private final JobGuard guard;
    private final JobMachine machine;
    private final JobParts parts;
    private final JobFiles files;
    private final Timeline timeline;
    private final Optional<InputPump> input;

    /** The launches that hold slots. */
    private final Map<World, WorldRunner> worlds = new HashMap<>();
    /** Slots that no launch has taken over. */
    private Slots.@Nullable Grant unlaunched;

    /** @throws ProblemException if the job asks for something invalid, which {@link #check} finds sooner */
    public JobRunner(Run run, JobServices services, Owner owner) {
        this.run = run;
        this.services = services;
        this.owner = owner;
        id = run.id();
        timeline = run.timeline();
        JobSpec spec = run.spec();
        Settings settings = run.settings().settings();
        HeadPlatform platform = services.platform();
        guard = new JobGuard(platform.loop(), this::onThrown);
        machine = new JobMachine(spec.timeout(), settings.get(CHILDREN_APART), this::defer);
        files = JobFiles.of(spec);
        var output = new OutputPump(
                Destination.of(run.output(), machine.roster(), settings, files, platform.memory()),
                guard,
                platform.workers(),
                platform.usedArrays(),
                this::onOutputFailure);
        boolean terminal = settings.isSet(LINE_BUFFERED)
                ? settings.get(LINE_BUFFERED)
                : run.output() instanceof Output.Merged merged && merged.terminal();
        parts = new JobParts(
                guard,
                machine,
                owner,
                new Notices(settings, owner, guard),
                output,
                run.log(),
                new Limits(files.umask(), spec.limits()),
                terminal,
                new Callbacks());
        input = run.input().isEmpty()
                ? Optional.empty()
                : Optional.of(new InputPump(run.input().get(), spec.inputRank() != JobSpec.ALL_RANKS, owner::warn));
    }

    /** @throws ProblemException if no run of this job could be built */
    public static void check(JobSpec spec, Settings settings) {
        if (spec.outputFile().isPresent() || spec.output() instanceof Output.Merged) {
            MergedDestination.check(settings);
        }
    }

    /** @param timeUsed how much of its time limit is gone already */
    public void start(Slots.Grant grant, Duration timeUsed) {
        unlaunched = grant;
        guard.run(() -> {
            machine.startClock(timeUsed);
            place(grant);
        });
        releaseUnlaunched();
    }

    public void cancel(int signal) {
        guard.run(() -> machine.onCancel(signal));
    }

    /**
     * @param job the id by which its owner knows it
     * @return the reason, if the signal is refused
     */
    public Optional<Problem> signal(int job, int rank, int signal) {
        var refusal = new ArrayList<Problem>(1);
        guard.run(() -> {
            try {
                machine.onSignal(job, rank, signal);
            } catch (ProblemException e) {
                refusal.add(e.problem());
            }
        });
        return refusal.stream().findAny();
    }

    public void warn(int signal) {
        guard.run(() -> machine.onWarn(signal));
    }

    /** There is no answer if the run ends first. */
    public void inspect(Consumer<Inspection> then) {
        guard.run(() -> look(then));
    }

    /** There is no answer if the run ends first. */
    public void stacks(Consumer<Stacks> then) {
        guard.run(() -> collectStacks(then));
    }

    /** The head has a bug that no job's guard has caught. */
    public void onBug(Problem problem) {
        guard.run(() -> machine.onThrown(problem));
    }

    /** Ends the job without waiting for anything. */
    public void giveUp(Problem problem) {
        guard.run(() -> machine.giveUp(problem));
    }

    private void releaseUnlaunched() {
        if (unlaunched != null) {
            services.release(unlaunched);
            unlaunched = null;
        }
    }

    private void place(Slots.Grant grant) {
        JobSettings job = run.settings();
        parts.events().publish(new JobEvent.Placed(grant.placement()));
        PlacementReports.warn(grant.placement(), job);
        NodeReports.printAllocation(
                services.slots(), services.daemons(), grant.placement(), job.settings(), parts.output());
        if (job.settings().get(DO_NOT_LAUNCH)) {
            PlacementReports.print(grant.placement(), id, job.settings(), parts.output());
            machine.onNothingToLaunch();
        } else {
            launch(
                    id,
                    new WorldRunner.Request(
                            job, grant, Optional.empty(), timeline, input.filter(InputPump::mayHaveData)),
                    false);
        }
    }

    private WorldRunner launch(int number, WorldRunner.Request request, boolean mustJoin) {
        Settings settings = request.settings().settings();
        World world = machine.launch(new World.Layout(
                services.launchIds().applyAsInt(number),
                number,
                request.grant().placement().toJobMap(UniverseSize.stated(settings)),
                request.grant().atOnce(),
                request.input().isPresent() ? run.spec().inputRank() : Launch.NO_INPUT,
                Endings.Rules.of(settings, mustJoin),
                settings.get(World.STARTUP_SECONDS)));
        var runner = new WorldRunner(world, request, parts, services);
        worlds.put(world, runner);
        unlaunched = null;
        services.directory().add(runner);
        return runner;
    }

    private void onThrown(Throwable thrown) {
        if (!(thrown instanceof ProblemException)) {
            services.platform().workers().execute(() -> Problems.log("job " + id + ": " + Problems.traceOf(thrown)));
        }
        machine.onThrown(Problems.of(thrown));
    }

    private void onOutputFailure(Throwable error) {
        // As for any program in a pipeline whose reader has left, a closed channel needs no words.
        machine.onFailure(
                error instanceof ClosedChannelException
                        ? new Verdict(EndReason.CANCELLED, ExitStatus.OUTPUT_CLOSED, Optional.empty())
                        : Verdict.failed(
                                error instanceof ProblemException known
                                        ? known.problem()
                                        : new Problem(
                                                Headline.CANNOT_WRITE.with("the job's output"),
                                                Reasons.of(error),
                                                "")));
    }

    private void defer(JobEffect effect) {
        guard.defer(() -> carryOut(effect));
    }

    private void carryOut(JobEffect effect) {
        if (effect instanceof JobEffect.Publish publish) {
            parts.events().publish(publish.event());
        } else if (effect instanceof JobEffect.PublishEach each) {
            owner.publishEach(each.ofRanks());
        } else if (effect instanceof JobEffect.OfWorld ofWorld) {
            WorldRunner world = requireNonNull(worlds.get(ofWorld.world()));
            if (effect instanceof JobEffect.AllReached reached && reached.milestone() == Milestone.FINISHED) {
                release(ofWorld.world());
            }
            world.carryOut(ofWorld);

        } else if (effect instanceof JobEffect.After after) {
            guard.after(after.delay(), after.event());
        } else if (effect instanceof JobEffect.Flush) {
            flush();
        } else if (effect instanceof JobEffect.End end) {
            end(end.outcome());
        } else if (effect instanceof JobEffect.LaterFailure later) {
            parts.notices().onLaterFailure(later.verdict());
        } else if (effect instanceof JobEffect.AbandonOutput abandon) {
            if (abandon.atOnce()) {
                parts.output().abandon();
            } else {
                parts.output().abandonIfStalled();
            }
        } else {
            look(this::explainTimeLimit);
        }
    }

    private void explainTimeLimit(Inspection seen) {
        if (run.settings().settings().get(STACKS_AT_LIMIT) && !seen.ranks().isEmpty()) {
            collectStacks(stacks -> machine.onInspected(
                    seen.explanation() + "\nthe stacks are\n"
                            + stacks.text().indent(2).stripTrailing(),
                    false));
        } else {
            machine.onInspected(seen.explanation(), !seen.ranks().isEmpty());
        }
    }

    private void collectStacks(Consumer<Stacks> then) {
        List<StackCollector> collectors = machine.liveWorlds().stream()
                .map(world -> requireNonNull(worlds.get(world)).stacks)
                .toList();
        if (collectors.isEmpty()) {
            then.accept(Stacks.of(List.of(), "its ranks have ended"));
        } else {
            StackCollector.ofAll(collectors, machine.roster(), guard, then);
        }
    }

    private void release(World world) {
        WorldRunner runner = requireNonNull(worlds.remove(world));
        if (worlds.isEmpty()) {
            owner.onRanksGone();
        }
        runner.ports.release();
        services.release(runner.grant());
        services.directory().remove(runner);
    }

    private void look(Consumer<Inspection> then) {
        List<Inspector> inspectors = machine.liveWorlds().stream()
                .map(world -> requireNonNull(worlds.get(world)).inspector)
                .toList();
        if (!inspectors.isEmpty()) {
            Inspector.ofAll(inspectors, guard, then);
        } else {
            then.accept(new Inspection(List.of(), "its ranks have ended, and it waits for its output to be read"));
        }
    }

    private void flush() {
        parts.notices().flush();
        parts.output()
                .finish(
                        timeline.enabled ? Optional.of(() -> timeline.report(id, files)) : Optional.empty(),
                        machine::onFlushed);
    }

    private void end(Outcome outcome) {
        guard.run(() -> input.ifPresent(pump -> pump.close(services.platform().workers())));
        guard.close();
        owner.onEnded(outcome);
    }

    private final class Callbacks implements JobParts.Callbacks {
        private boolean warnedOfStall;

        @Override
        public void onComponents(List<JobComponent> used) {
            owner.onComponents(used);
        }

        @Override
        public void onWireupStalled() {
            if (!warnedOfStall && machine.isActive()) {
                warnedOfStall = true;
                look(seen -> parts.events()
                        .warn("the wire-up of job " + id + " has waited long:\n"
                                + seen.explanation().indent(2).stripTrailing()));
            }
        }

        @Override
        public CompletableFuture<Universe.OtherJob> spawn(
                JobSettings settings, Question.Spawn wish, Universe.OtherJob parent) {
            Executor workers = services.platform().workers();
            return services.daemons()
                    .grow()
                    .thenApplyAsync(grown -> SpawnedJob.of(settings, wish), workers)
                    .thenComposeAsync(child -> addHostsOf(child).thenApply(added -> child.settings()), guard)
                    .thenComposeAsync(child -> launchChild(child, wish, parent).running, guard);
        }

        private CompletableFuture<Void> addHostsOf(SpawnedJob child) {
            Daemons daemons = services.daemons();
            return child.namesHosts() && machine.isActive()
                    ? daemons.changes().add(pool -> child.addTo(pool, daemons.firstPool()))
                    : CompletableFuture.completedFuture(null);
        }

        private WorldRunner launchChild(JobSettings child, Question.Spawn wish, Universe.OtherJob parent) {
            if (!machine.isActive()) {
                throw new ProblemException("cannot spawn", "the job is ending", "");
            }
            // Dead ranks keep their slots until now, so that no other job takes the place of their replacements.
            worlds.forEach((world, runner) ->
                    services.releasePart(runner.grant(), world.endings().dead(), guard));
            Slots.Grant grant = services.slots().take(child.request());
            unlaunched = grant;
            try {
                return launch(
                        services.ids().getAsInt(),
                        new WorldRunner.Request(
                                child,
                                grant,
                                Optional.of(new Universe.Parent(parent.name(), wish.handover())),
                                Timeline.off(child.settings()),
                                Optional.empty()),
                        wish.mustJoin());
            } finally {
                releaseUnlaunched();
            }
        }
    }
}
