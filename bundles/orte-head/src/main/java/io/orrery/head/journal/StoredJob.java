package io.orrery.head.journal;

import io.orrery.api.ArrayStatus;
import io.orrery.api.JobSpec;
import io.orrery.api.TaskArray;
import io.orrery.support.json.JsonObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** What a journal says of one job. */
public final class StoredJob {
    private final JsonObject submission;
    private final Map<String, String> environment;
    /** The tasks that have ended, by position. */
    private final BitSet endedTasks = new BitSet();

    private final List<ArrayStatus.Failure> failures = new ArrayList<>();
    private final Map<Integer, Integer> nextAttempts = new HashMap<>();
    private @Nullable JobSpec withoutEnvironment;
    private boolean held;

    StoredJob(JsonObject submission, Map<String, String> environment) {
        this.submission = submission;
        submission.remove("set");
        this.environment = environment;
        held = submission.object("spec").flag("held");
    }

    public int id() {
        return submission.integer("job");
    }

    public Instant submitted() {
        return Instant.parse(submission.text("time"));
    }

    /** Returns its number of ranks. */
    public int size() {
        return submission.integer("size");
    }

    public boolean isDetached() {
        return submission.flag("detached");
    }

    public Optional<String> key() {
        JsonObject spec = submission.object("spec");
        return spec.has("key") ? Optional.of(spec.text("key")) : Optional.empty();
    }

    public JobSpec spec() {
        return withoutEnvironment().toBuilder().environment(environment).build();
    }

    /** It is read late, since most of a long campaign's jobs have succeeded and left the history. */
    private JobSpec withoutEnvironment() {
        if (withoutEnvironment == null) {
            withoutEnvironment = JobSpec.fromJson(submission.object("spec").toString());
        }
        return withoutEnvironment;
    }

    public boolean isHeld() {
        return held;
    }

    /** Returns the positions of the tasks that have ended. */
    public BitSet endedTasks() {
        return endedTasks;
    }

    public List<ArrayStatus.Failure> failures() {
        return failures;
    }

    /** Returns, by position, the attempt with which a task that has failed goes on. A job that is no array has the position 0. */
    public Map<Integer, Integer> nextAttempts() {
        return nextAttempts;
    }

    void onHeld(boolean now) {
        held = now;
    }

    void onRetrying(OptionalInt task, int attempt) {
        nextAttempts.put(task.isPresent() ? positionOf(task.getAsInt()) : 0, attempt);
    }

    void onTaskEnded(int task) {
        int position = positionOf(task);
        if (endedTasks.get(position)) {
            throw new IllegalArgumentException("task " + task + " of job " + id() + " has ended before");
        }
        endedTasks.set(position);
        if (!nextAttempts.isEmpty()) {
            nextAttempts.remove(position);
        }
    }

    void onTaskFailed(ArrayStatus.Failure failure) {
        onTaskEnded(failure.index());
        failures.add(failure);
    }

    private int positionOf(int task) {
        Optional<TaskArray> array = withoutEnvironment().array();
        OptionalInt position = array.isPresent() ? array.get().positionOf(task) : OptionalInt.empty();
        if (position.isEmpty()) {
            throw new IllegalArgumentException("job " + id() + " has no task " + task);
        }
        return position.getAsInt();
    }
}
