package io.orrery.head.campaign;

import io.orrery.api.ArrayStatus;
import io.orrery.api.TaskArray;
import io.orrery.base.Problem;
import io.orrery.head.job.Outcome;
import io.orrery.head.job.Verdict;
import io.orrery.headline.Headline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Counts the tasks of an array, and keeps their failures. Safe from any thread. */
final class Tally {
    private static final int NAMED_FAILURES = 5;

    private final TaskArray array;
    private final List<ArrayStatus.Failure> failures;
    private int running;
    private int succeeded;

    Tally(TaskArray array, int ended, List<ArrayStatus.Failure> failures) {
        this.array = array;
        this.failures = new ArrayList<>(failures);
        succeeded = ended - failures.size();
    }

    synchronized void onStarted() {
        running++;
    }

    /** The task waits again, or has been cut off. */
    synchronized void onStopped() {
        running--;
    }

    synchronized void onEnded(int index, Outcome outcome) {
        running--;
        if (outcome.succeeded()) {
            succeeded++;
        } else {
            failures.add(ArrayStatus.Failure.of(
                    index,
                    outcome.reason(),
                    outcome.result().status(),
                    outcome.result().failure()));
        }
    }

    synchronized ArrayStatus status() {
        return ArrayStatus.of(array.size(), running, succeeded, failures);
    }

    /** @param stop why the array started no more tasks, if it was stopped */
    synchronized Outcome outcome(int job, Optional<Verdict> stop) {
        if (succeeded == array.size()) {
            return Outcome.SUCCESS;
        }
        if (stop.isPresent()) {
            return stop.get().withoutRanks();
        }
        var cause = new StringJoiner("\n");
        failures.stream().limit(NAMED_FAILURES).forEach(failure -> cause.add(describe(failure)));
        if (failures.size() > NAMED_FAILURES) {
            cause.add("and " + (failures.size() - NAMED_FAILURES) + " more");
        }
        String what = Headline.TASKS_FAILED.with(failures.size(), array.size(), job);
        return Verdict.failed(failures.get(0).reason(), new Problem(what, cause.toString(), ""))
                .withoutRanks();
    }

    private String describe(ArrayStatus.Failure failure) {
        Optional<String> item = array.itemAt(array.positionOf(failure.index()).orElseThrow());
        return "task " + failure.index()
                + item.map(text -> " (" + JobHandle.abridge(text) + ")").orElse("") + ": "
                + failure.problem().map(Problem::what).orElse("status " + failure.status());
    }
}
