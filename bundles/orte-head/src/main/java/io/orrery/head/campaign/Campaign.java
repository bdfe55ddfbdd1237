package io.orrery.head.campaign;

import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.head.events.EventLog;
import io.orrery.head.events.JobEvents;
import io.orrery.head.events.Timeline;
import io.orrery.head.history.DvmEvents;
import io.orrery.head.input.InputPump;
import io.orrery.head.job.Verdict;
import io.orrery.head.journal.Ending;
import io.orrery.head.journal.StoredJob;
import io.orrery.head.output.JobFiles;
import io.orrery.head.output.OutputFile;
import io.orrery.head.queue.Demand;
import io.orrery.head.run.JobRunner;
import io.orrery.head.run.JobServices;
import io.orrery.head.settings.JobSettings;
import io.orrery.headline.Headline;
import io.orrery.support.Advice;
import io.orrery.support.Problems;
import io.orrery.support.Scheduler;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Takes in the jobs of one virtual machine: new ones, and those of a journal. Safe from any thread, but for the methods that say otherwise. */
public final class Campaign {
    /** A job's variables take some tens of KB, so those of jobs further back in line are read again when their turn comes. */
    private static final int KEPT_SETTINGS = 2000;

    /** Each takes a few KB while it waits, and the DVM must not run out of memory. */
    private static final long MAX_LIVE_JOBS = Runtime.getRuntime().maxMemory() / 8192;

    private enum State {
        OPEN,
        /** It takes no more jobs, but for those that are on their way into the journal. */
        CLOSING,
        GIVEN_UP
    }

    private final String name;
    private final CampaignServices services;
    /** A future fails if its job is refused, and its key is then free again. */
    private final Map<String, CompletableFuture<Integer>> keys = new ConcurrentHashMap<>();
    /** The jobs that came while the daemons started. It belongs to the loop. */
    private final List<LiveJob> early = new ArrayList<>();

    private final Environments environments = new Environments();
    private int reportedDaemons = 1;
    private State state = State.OPEN;

    /** One for each job that is on its way into the journal. It completes when that job has been refused or has ended. */
    private final Set<CompletableFuture<Void>> arriving = new HashSet<>();

    public Campaign(JobServices head, CampaignSetup setup) {
        name = setup.name().isEmpty() ? head.namePrefix() : setup.name();
        services = new CampaignServices(head, setup);
        var unused = services.head()
                .daemons()
                .ready
                .whenCompleteAsync(
                        (nothing, failure) -> admitEarly(), services.platform().loop());
    }

    /** @throws ProblemException if it asks for what only a virtual machine of many jobs has */
    public static void requireNoQueue(JobSpec job) {
        refuseIf(job.array().isPresent(), "be an array");
        refuseIf(job.retries() > 0, "be retried");
        refuseIf(job.isHeld(), "be held");
        refuseIf(!job.after().isEmpty() || !job.afterAny().isEmpty(), "wait for another");
    }

    private static void refuseIf(boolean isWished, String wish) {
        if (isWished) {
            throw new ProblemException(needsQueue(wish));
        }
    }

    static Problem needsQueue(String wish) {
        return new Problem(
                Headline.NEEDS_QUEUE.with(wish),
                "it has a virtual machine of its own, without a queue",
                "submit it to a virtual machine");
    }

    /** Returns that of its virtual machine. */
    public String name() {
        return name;
    }

    public JobTable table() {
        return services.table();
    }

    /**
     * Reads a job's variables, and accepts it. This may block.
     *
     * @throws ProblemException if it is refused
     */
    public Job submit(JobSpec spec) {
        var events = new JobEvents(spec);
        try {
            JobSettings settings = services.setup().settings().apply(spec, events::warn);
            return spec.key().isPresent() ? acceptOnce(spec, settings, events) : accept(spec, settings, events);
        } catch (ProblemException e) {
            events.deliverBeforeRefusal();
            throw e;
        }
    }

    private Job acceptOnce(JobSpec spec, JobSettings settings, JobEvents events) {
        String key = spec.key().orElseThrow();
        var own = new CompletableFuture<Integer>();
        for (CompletableFuture<Integer> first; (first = keys.putIfAbsent(key, own)) != null; ) {
            int id = first.exceptionally(refused -> 0).join();
            if (id != 0) {
                return standIn(services.table().recall(id).orElseThrow(), spec, settings, events);
            }
        }
        try {
            Job job = accept(spec, settings, events);
            own.complete(job.id());
            return job;
        } catch (RuntimeException | Error e) {
            keys.remove(key);
            own.completeExceptionally(e);
            throw e;
        }
    }

    /** The owner of a repeated job hears of the first one, as if that were its own. */
    private Job standIn(Job first, JobSpec repeat, JobSettings settings, JobEvents events) {
        Executor workers = services.platform().workers();
        events.publish(new JobEvent.Accepted(first.id(), settings.settings()));
        events.deliverOn(first.id(), workers, Optional.empty());
        first.subscribe(timed -> events.publish(timed.event(), timed.task(), timed.attempt()));
        repeat.input().ifPresent(unread -> InputPump.closeIn(workers, unread, events::warn));
        return first;
    }

    /** As {@link #submit}, for a job whose variables have been read. */
    public Job accept(JobSpec given, JobSettings settings, JobEvents events) {
        requireOpen();
        JobSpec spec = services.isForOneJob() ? given : environments.share(given);
        for (Set<Integer> ids : List.of(spec.after(), spec.afterAny())) {
            for (int id : ids) {
                if (services.table().recall(id).isEmpty()) {
                    throw new ProblemException(
                            Headline.NO_SUCH_JOB.with(name, id),
                            "a job can only wait for one that was submitted before it",
                            "");
                }
            }
        }
        if (services.table().liveCount() >= MAX_LIVE_JOBS) {
            throw new ProblemException(
                    Headline.TOO_MANY_JOBS.with(name),
                    "its memory holds " + MAX_LIVE_JOBS + " that wait or run",
                    "wait for some to end, or submit them as an array");
        }
        Demand demand = check(spec, settings);
        int id = services.table().nextId();
        if (spec.outputFile().isPresent()) {
            Optional<Path> shared = spec.outputFileOf(id, OptionalInt.empty());
            OptionalInt firstTask =
                    OptionalInt.of(spec.array().map(array -> array.indexAt(0)).orElse(0));
            OutputFile.prepare(spec.outputFileOf(id, firstTask).orElseThrow(), shared.isPresent());
        }
        LiveJob job = open(id, Instant.now(), spec, settings, demand, events, Optional.empty());
        try {
            journalAndAdd(job, settings);
        } catch (ProblemException e) {
            job.submission
                    .log()
                    .ifPresent(log -> log.finish(new JobEvent.Ended(
                            Verdict.failed(e.problem()).withoutRanks().result())));
            throw e;
        }
        return job.handle();
    }

    /** A job that the journal has will be resumed, so a machine that has begun to close meanwhile must not tell its owner that it was refused. */
    @SuppressWarnings("CollectionUndefinedEquality") // The very same future is removed.
    private void journalAndAdd(LiveJob job, JobSettings settings) {
        var gone = new CompletableFuture<Void>();
        synchronized (this) {
            requireOpen();
            arriving.add(gone);
        }
        try {
            services.journal()
                    .submitted(job.id(), job.submission.time(), job.demand().size(), job.spec());
            add(job, settings, true);
            var unused = job.handle().ended().thenRun(() -> gone.complete(null));
        } catch (RuntimeException | Error e) {
            gone.complete(null);
            throw e;
        } finally {
            synchronized (this) {
                arriving.remove(gone);
            }
        }
    }

    private Demand check(JobSpec spec, JobSettings settings) {
        var demand = new Demand(settings.request(), settings.settings(), spec.inputRank());
        // A machine for one job has not heard yet what hardware its other nodes have.
        if (services.head().daemons().firstCount() == 1 || !services.isForOneJob()) {
            demand.placementAlone(services.head().daemons().cluster());
        }
        JobRunner.check(spec, settings.settings());
        return demand;
    }

    private LiveJob open(
            int id,
            Instant time,
            JobSpec spec,
            JobSettings settings,
            Demand demand,
            JobEvents events,
            Optional<StoredJob> stored) {
        boolean keepsSettings =
                services.table().liveCount() < KEPT_SETTINGS || spec.array().isPresent() || !spec.isDetached();
        var timeline = new Timeline(settings.settings(), settings.readAt());
        timeline.mark("allocate");
        Optional<EventLog> log = EventLog.open(
                id, settings.settings(), JobFiles.of(spec), services.platform().workers());
        var submission = new Submission(
                id, time, spec, demand, events, log, timeline.enabled ? Optional.of(timeline) : Optional.empty());
        return new LiveJob(submission, keepsSettings ? settings : null, stored, services);
    }

    private synchronized void add(LiveJob job, JobSettings settings, boolean isNew) {
        if (!isNew || state == State.GIVEN_UP) {
            requireOpen();
        }
        boolean isLate = state == State.CLOSING;
        JobEvents events = job.submission.events();
        events.publish(new JobEvent.Accepted(job.id(), settings.settings()));
        events.deliverOn(job.id(), services.platform().workers(), job.submission.log());
        if (isNew && !services.isForOneJob()) {
            services.setup().history().accept(DvmEvents.submitted(job.handle().status(), job.spec()));
        }
        services.table().add(job);
        job.guard.execute(() -> {
            if (isLate) {
                job.interrupt();
                return;
            }
            services.head().trace(job.id(), "is queued");
            if (services.isForOneJob()) {
                job.startClockEarly();
                events.publish(new JobEvent.DaemonsReported(
                        reportedDaemons, services.head().daemons().firstCount()));
            }
            early.add(job);
            if (services.head().daemons().ready.isDone()) {
                admitEarly();
            }
        });
    }

    private void admitEarly() {
        List<LiveJob> admitted = List.copyOf(early);
        early.clear();
        try {
            services.head().daemons().ready.join();
        } catch (CompletionException e) {
            admitted.forEach(job -> job.guard.run(() -> job.stop(Verdict.failed(Problems.of(e)))));
            return;
        }
        for (LiveJob job : admitted) {
            job.guard.run(job::admit);
        }
    }

    /** Takes in the jobs of a journal, before any other. This blocks. */
    public void resume(Resumption stored, Consumer<String> warnings) {
        stored.rememberRecent();
        stored.keys.forEach((key, id) -> keys.put(key, CompletableFuture.completedFuture(id)));
        services.setup().history().accept(DvmEvents.resumed());
        // A job that was submitted late may have a high priority.
        Scheduler loop = services.platform().loop();
        CompletableFuture<Runnable> paused =
                CompletableFuture.supplyAsync(services.head().queue()::pause, loop);
        for (StoredJob job : stored.unfinished) {
            if (!job.isDetached()) {
                endUnresumed(
                        stored,
                        job,
                        Verdict.failed(
                                EndReason.CANCELLED,
                                new Problem(
                                        Headline.INTERRUPTED.with("the end of its DVM"),
                                        "it is not run again, since its output went to whoever had submitted it",
                                        "")));
                continue;
            }
            try {
                JobSpec spec = environments.share(job.spec());
                var events = new JobEvents(spec);
                JobSettings settings = services.setup().settings().apply(spec, events::warn);
                add(
                        open(
                                job.id(),
                                job.submitted(),
                                spec,
                                settings,
                                check(spec, settings),
                                events,
                                Optional.of(job)),
                        settings,
                        false);
            } catch (ProblemException e) {
                warnings.accept("job " + job.id() + " of the journal is refused: "
                        + e.problem().summary());
                endUnresumed(
                        stored,
                        job,
                        Verdict.failed(
                                EndReason.REFUSED,
                                Advice.of(job.spec().parameters()).reword(e.problem())));
            }
        }
        stored.keys.clear();
        stored.unfinished.clear();
        var unused = paused.thenAcceptAsync(Runnable::run, loop);
    }

    private void endUnresumed(Resumption stored, StoredJob job, Verdict verdict) {
        var ending = new Ending(verdict.withoutRanks(), job.size(), Optional.empty(), Instant.now(), 0);
        services.journal().ended(job.id(), ending, () -> {});
        services.setup().history().accept(DvmEvents.ended(job.id(), ending, null));
        stored.remember(job, ending);
    }

    /** Call it on the loop. */
    public void onDaemonsReported(int reported, int total) {
        reportedDaemons = reported;
        for (LiveJob job : services.table().live()) {
            job.submission.events().publish(new JobEvent.DaemonsReported(reported, total));
        }
    }

    /** Call it on the loop, when what the jobs share may be broken. */
    public void onBug(Problem problem) {
        services.table().live().forEach(job -> job.guard.run(() -> job.onBug(problem)));
    }

    public synchronized void requireOpen() {
        if (state != State.OPEN) {
            throw new ProblemException(Headline.DVM_IS_CLOSED.with(name), "", "start another");
        }
    }

    /** Takes no more jobs, and ends those that are left. Each future completes when one of them holds nothing any more. */
    public synchronized List<CompletableFuture<?>> close() {
        state = State.CLOSING;
        List<LiveJob> left = services.table().live();
        var ends = new ArrayList<CompletableFuture<?>>(arriving);
        for (LiveJob job : left) {
            ends.add(job.handle().ended());
        }
        if (!left.isEmpty()) {
            // All in one step, or a job could start in the slots of another, or fail for its failure.
            services.platform().loop().execute(() -> left.forEach(job -> job.guard.run(job::interrupt)));
        }
        return ends;
    }

    /** Ends the jobs that {@link #close} could not, without waiting for anything. */
    public synchronized void giveUp() {
        state = State.GIVEN_UP;
        var problem = new Problem(Headline.DVM_HAS_CLOSED.with(name), "", "");
        services.table().live().forEach(job -> job.guard.execute(() -> job.giveUp(problem)));
    }
}
