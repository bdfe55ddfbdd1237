package io.orrery.head.campaign;

import io.orrery.api.Inspection;
import io.orrery.api.JobComponent;
import io.orrery.api.JobEvent;
import io.orrery.api.JobSpec;
import io.orrery.api.Output;
import io.orrery.api.Stacks;
import io.orrery.api.TaskArray;
import io.orrery.head.events.Timeline;
import io.orrery.head.history.DvmEvents;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import io.orrery.head.queue.Slots;
import io.orrery.head.run.JobRunner;
import io.orrery.head.settings.JobSettings;
import io.orrery.support.Problems;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt at a job or at one of its tasks, from when it has its slots until its output file is whole. Confined to the event loop. */
final class Run implements JobRunner.Owner {
    final Attempts.Attempt attempt;
    final OptionalInt task;
    private final Optional<String> item;
    private final LiveJob job;
    private final CampaignServices services;
    private final Slots.Grant grant;

    /** Whether it is the job's first in this virtual machine. */
    private final boolean isFirst;

    private final Optional<OutputNotes> notes;
    /** Each answers a question that the runner has yet to, in case the run ends first. */
    private final List<Runnable> unanswered = new ArrayList<>();

    private @Nullable JobRunner runner;
    private final long began = System.nanoTime();
    private @Nullable Duration runTime;
    private boolean holdsSlots = true;
    private boolean over;

    Run(LiveJob job, CampaignServices services, Attempts.Attempt attempt, boolean isFirst, Slots.Grant grant) {
        this.isFirst = isFirst;
        this.job = job;
        this.services = services;
        this.attempt = attempt;
        this.grant = grant;
        JobSpec spec = job.spec();
        Optional<TaskArray> array = spec.array();
        task = array.isPresent() ? OptionalInt.of(array.get().indexAt(attempt.position())) : OptionalInt.empty();
        item = array.isPresent() ? array.get().itemAt(attempt.position()) : Optional.empty();
        Optional<Path> file = spec.outputFile().isPresent() ? spec.outputFileOf(job.id(), task) : Optional.empty();
        notes = file.isEmpty()
                ? Optional.empty()
                : Optional.of(new OutputNotes(
                        spec,
                        file.get(),
                        attempt.number() == 0 && !job.sharesOneFile(),
                        services.platform().workers(),
                        job.guard));
    }

    DvmEvents.RunId id() {
        return new DvmEvents.RunId(job.id(), task, item, attempt.number());
    }

    void start(JobSettings settings) {
        if (over) {
            return;
        }
        Submission submission = job.submission;
        Timeline timeline = isFirst && submission.timeline().isPresent()
                ? submission.timeline().get()
                : new Timeline(settings.settings(), System.nanoTime());
        try {
            timeline.mark(services.isForOneJob() ? "start daemons" : "wait for slots");
            int id = isFirst ? job.id() : services.table().nextId();
            runner = new JobRunner(
                    new JobRunner.Run(
                            id,
                            job.spec(),
                            services.isForOneJob() ? settings : settings.forRun(variables(id)),
                            notes.isPresent()
                                    ? new Output.Merged(notes.get().file, notes.get().file, false)
                                    : job.output,
                            isFirst ? job.takeInput() : Optional.empty(),
                            submission.log(),
                            timeline),
                    services.head(),
                    this);
        } catch (RuntimeException e) {
            callOff(Verdict.failed(Problems.of(e)));
            return;
        }
        runner.start(grant, job.timeUsed());
    }

    private Map<String, String> variables(int id) {
        var variables = new HashMap<String, String>();
        variables.put("ORRERY_ATTEMPT", Integer.toString(attempt.number()));
        if (id != job.id()) {
            variables.put(JobSettings.JOB_VARIABLE, Integer.toString(job.id()));
        }
        task.ifPresent(index -> variables.put("ORRERY_TASK", Integer.toString(index)));
        item.ifPresent(text -> variables.put("ORRERY_ITEM", text));
        return variables;
    }

    /** Returns for how long it held its slots; null until its ranks are gone, and if it never had any. */
    @Nullable
    Duration runTime() {
        return runTime;
    }

    /** Returns its runner, unless that is yet to be built or has ended. */
    Optional<JobRunner> runner() {
        return over ? Optional.empty() : Optional.ofNullable(runner);
    }

    /**
     * @param verdict how it ends if it has no runner yet
     * @param endRunner what ends its runner otherwise
     */
    void end(Verdict verdict, Consumer<JobRunner> endRunner) {
        if (runner == null) {
            callOff(verdict);
        } else if (!over) {
            endRunner.accept(runner);
        }
    }

    void callOff(Verdict verdict) {
        if (!over) {
            services.head().release(grant);
            onEnded(verdict.withoutRanks());
        }
    }

    void inspect(Consumer<Inspection> then) {
        if (runner == null || over) {
            then.accept(new Inspection(List.of(), over ? "its end is being recorded" : "its variables are being read"));
            return;
        }
        runner.inspect(once(then, EndedJob.NOTHING_TO_SEE));
    }

    void stacks(Consumer<Stacks> then) {
        if (runner == null || over) {
            inspect(seen -> then.accept(Stacks.of(List.of(), seen.explanation())));
        } else {
            runner.stacks(once(then, EndedJob.NO_STACKS));
        }
    }

    private <T> Consumer<T> once(Consumer<T> then, T ifEnded) {
        Runnable fallback = () -> then.accept(ifEnded);
        unanswered.add(fallback);
        return answer -> {
            if (unanswered.remove(fallback)) {
                then.accept(answer);
            }
        };
    }

    @Override
    public void publish(JobEvent written) {
        JobEvent event = written instanceof JobEvent.Warning warning
                ? new JobEvent.Warning(job.advice().reword(warning.message()))
                : written;
        if (event instanceof JobEvent.Warning warning && notes.isPresent()) {
            notes.get().warn(warning.message());
        }
        job.submission.events().publish(event, task, attempt.number());
    }

    @Override
    public void publishEach(List<JobEvent> ofRanks) {
        job.submission.events().publishEach(ofRanks, task, attempt.number());
    }

    @Override
    public void onComponents(List<JobComponent> used) {
        job.handle().onComponents(used);
    }

    @Override
    public void onRanksGone() {
        if (holdsSlots) {
            holdsSlots = false;
            runTime = Duration.ofNanos(System.nanoTime() - began);
            job.guard.run(job::onRanksGone);
        }
    }

    @Override
    public void onEnded(Outcome written) {
        Outcome outcome = written.reworded(job.advice());
        over = true;
        onRanksGone();
        List.copyOf(unanswered).forEach(Runnable::run);
        unanswered.clear();
        // Not within this call, which may come from the start of the run, or from the queue.
        Runnable tell = () -> job.onRunEnded(this, outcome);
        job.guard.run(() -> notes.ifPresentOrElse(file -> file.finish(outcome, tell), () -> job.guard.execute(tell)));
    }
}
