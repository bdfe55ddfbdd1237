package io.orrery.head.campaign;

import io.orrery.api.Inspection;
import io.orrery.api.Stacks;
import io.orrery.base.Problem;
import io.orrery.head.job.Verdict;
import io.orrery.head.run.JobRunner;
import io.orrery.headline.Headline;
import io.orrery.linux.Signals;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The runs of one job that are under way, to which its owner's signals and questions go. Confined to the event loop. */
final class Runs {
    private final int job;
    private final Set<Run> runs = new LinkedHashSet<>();

    private int withSlots;

    Runs(int job) {
        this.job = job;
    }

    void add(Run run) {
        runs.add(run);
        withSlots++;
    }

    /** A run stays here for a while after that, until its end is settled. */
    void onSlotsGivenBack() {
        withSlots--;
    }

    int withSlots() {
        return withSlots;
    }

    void remove(Run run) {
        runs.remove(run);
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    /** See {@link Run#end}. */
    void end(Verdict verdict, Consumer<JobRunner> endRunner) {
        for (Run run : List.copyOf(runs)) {
            run.end(verdict, endRunner);
        }
    }

    Optional<Problem> signal(int rank, int signal) {
        Optional<Problem> refusal = refusalOf(signal);
        for (Run run : List.copyOf(runs)) {
            Optional<Problem> ofRun = run.runner().flatMap(runner -> runner.signal(job, rank, signal));
            refusal = refusal.isPresent() ? refusal : ofRun;
        }
        return refusal;
    }

    Optional<Problem> warn(int signal) {
        for (Run run : List.copyOf(runs)) {
            run.runner().ifPresent(runner -> runner.warn(signal));
        }
        return refusalOf(signal);
    }

    private Optional<Problem> refusalOf(int signal) {
        return runs.isEmpty()
                ? Optional.of(new Problem(
                        Headline.CANNOT_SIGNAL.with(Signals.describe(signal), "job " + job),
                        "it is still waiting, and has no ranks",
                        "wait until it runs, or cancel it"))
                : Optional.empty();
    }

    /** Of an array it looks at the task that has run longest, since that is the one that may hang. */
    void inspect(Consumer<Inspection> then) {
        Run oldest = runs.iterator().next();
        String heading = headingOf(oldest);
        oldest.inspect(seen -> then.accept(new Inspection(seen.ranks(), heading + seen.explanation())));
    }

    /** It looks at the same task as {@link #inspect}. */
    void stacks(Consumer<Stacks> then) {
        Run oldest = runs.iterator().next();
        String heading = headingOf(oldest);
        oldest.stacks(taken -> then.accept(Stacks.of(taken.groups(), heading + taken.text())));
    }

    private String headingOf(Run oldest) {
        return oldest.task.isEmpty()
                ? ""
                : runs.size() + " of its tasks run, and task " + oldest.task.getAsInt() + " has for longest\n";
    }
}
