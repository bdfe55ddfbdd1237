package io.orrery.head.campaign;

import io.orrery.api.DvmEvent;
import io.orrery.api.EndReason;
import io.orrery.api.JobEvent;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.head.history.DvmEvents;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import io.orrery.head.journal.Ending;
import io.orrery.support.Advice;
import io.orrery.support.JobGuard;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ends of one job's runs, and its own: it decides the job's outcome, and shows an end to anyone only once the journal has it. Confined to the event loop.
 */
final class Conclusion {
    /**
     * Why the job starts nothing more.
     *
     * @param isInterruption whether the virtual machine is closing, and a journal will run the job again
     */
    private record Stop(Verdict verdict, boolean isInterruption) {}

    /** The last run of a job that is no array. */
    private record LastRun(Outcome outcome, @Nullable Duration runTime, boolean isRetried) {}

    private final Submission submission;
    private final JobHandle handle;
    private final Optional<Tally> tally;
    private final JobGuard guard;
    private final CampaignServices services;
    private final int id;
    private @Nullable Stop stop;
    private @Nullable LastRun last;
    private int unrecordedTasks;

    Conclusion(
            Submission submission, JobHandle handle, Optional<Tally> tally, JobGuard guard, CampaignServices services) {
        this.submission = submission;
        this.handle = handle;
        this.tally = tally;
        this.guard = guard;
        this.services = services;
        id = submission.id();
    }

    /** @param byClosing whether the virtual machine is closing */
    void onStopped(Verdict verdict, boolean byClosing) {
        stop = new Stop(verdict, byClosing && services.journal().isKept());
    }

    boolean isStopped() {
        return stop != null;
    }

    /** Returns whether the journal is to keep no end, so that the job or task is run again. */
    private boolean isLeftOpen(Outcome outcome) {
        return stop != null && stop.isInterruption() && !outcome.succeeded();
    }

    /** Takes the end of a run that will be tried again. */
    void onRetry(Run run, Outcome outcome) {
        tally.ifPresentOrElse(Tally::onStopped, () -> last = new LastRun(outcome, null, true));
        int retry = run.attempt.number() + 1;
        services.journal().retrying(id, run.task, retry);
        services.setup().history().accept(DvmEvents.runEnded(DvmEvent.Kind.RETRYING, run.id(), outcome, run.runTime()));
        run.warn((run.task.isPresent() ? "task " + run.task.getAsInt() + " of " : "") + "job " + id
                + " has failed, and is run again (retry " + retry + " of "
                + submission.spec().retries() + "): "
                + outcome.result().failure().map(Problem::what).orElse(""));
    }

    /**
     * Takes the end of the job's or a task's last run.
     *
     * @param onRecorded runs later, if {@link #isUpToDate} has to wait for the journal
     */
    void onLastRun(Run run, Outcome outcome, Runnable onRecorded) {
        if (tally.isEmpty()) {
            last = new LastRun(outcome, run.runTime(), false);
        } else if (isLeftOpen(outcome)) {
            tally.get().onStopped();
        } else {
            unrecordedTasks++;
            services.journal()
                    .taskEnded(
                            id,
                            run.task.orElseThrow(),
                            outcome,
                            () -> guard.execute(() -> {
                                unrecordedTasks--;
                                tally.get().onEnded(run.task.orElseThrow(), outcome);
                                services.setup()
                                        .history()
                                        .accept(DvmEvents.runEnded(
                                                DvmEvent.Kind.ENDED, run.id(), outcome, run.runTime()));
                                onRecorded.run();
                            }));
        }
    }

    /** Returns whether the journal has the ends of all tasks that have ended. */
    boolean isUpToDate() {
        return unrecordedTasks == 0;
    }

    /**
     * Ends a job that has no run left, and is up to date.
     *
     * @param then runs once others can see the end
     */
    void conclude(Consumer<EndReason> then) {
        Optional<Verdict> verdict = Optional.ofNullable(stop).map(Stop::verdict);
        // A retry that no longer fits says less than the failure that it follows.
        if (last != null && (!last.isRetried() || verdict.orElseThrow().reason() == EndReason.REFUSED)) {
            record(last.outcome(), then);
            return;
        }
        JobSpec spec = submission.spec();
        Outcome outcome = (tally.isPresent()
                        ? tally.get().outcome(id, verdict)
                        : verdict.orElseThrow().withoutRanks())
                .reworded(Advice.of(spec.parameters()));
        // No run has written this outcome to the job's file.
        Optional<Path> file = spec.outputFileOf(id, OptionalInt.empty());
        if (file.isPresent() && !isLeftOpen(outcome)) {
            new OutputNotes(spec, file.get(), false, services.platform().workers(), guard)
                    .finish(outcome, () -> record(outcome, then));
        } else {
            record(outcome, then);
        }
    }

    private void record(Outcome outcome, Consumer<EndReason> then) {
        Ending ending = handle.endingOf(outcome);
        if (services.journal().isKept() && !isLeftOpen(outcome)) {
            services.journal().ended(id, ending, () -> guard.execute(() -> show(ending, then)));
        } else {
            show(ending, then);
        }
    }

    private void show(Ending ending, Consumer<EndReason> then) {
        guard.close();
        services.table().onEnded(handle.onEnded(ending));
        if (!isLeftOpen(ending.outcome()) && !services.isForOneJob()) {
            services.setup().history().accept(DvmEvents.ended(id, ending, last == null ? null : last.runTime()));
        }
        services.platform().workers().execute(() -> announce(ending.outcome().result()));
        then.accept(ending.outcome().reason());
    }

    /** This may block. */
    private void announce(JobResult result) {
        var event = new JobEvent.Ended(result);
        try {
            services.setup().afterOnlyJob().ifPresent(Runnable::run);
            submission.log().ifPresent(log -> log.finish(event));
        } finally {
            submission.events().publish(event);
            handle.announce(result);
        }
    }
}
