package io.orrery.dvm.remote;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobStatus;
import io.orrery.support.json.JsonObject;
import java.util.List;
import java.util.Optional;

/**
 * What a job's getters say at one moment.
 *
 * @param tasks present only for an array that has ended with few failures. Any other needs {@link Call#JOB_TASKS}.
 */
public record JobSnapshot(
        JobStatus status,
        List<JobComponent> components,
        Optional<EndReason> reason,
        int attempt,
        boolean held,
        boolean isArray,
        Optional<ArrayStatus> tasks) {
    private static final int FEW_FAILURES = 1000;

    public static JobSnapshot of(Job job) {
        // The status goes first: if that says that the job has ended, all the rest is final.
        JobStatus status = job.status();
        Optional<ArrayStatus> tasks = job.tasks();
        return new JobSnapshot(
                status,
                job.components(),
                job.reason(),
                job.attempt(),
                job.isHeld(),
                tasks.isPresent(),
                tasks.filter(
                        array -> status.result().isPresent() && array.failures().size() <= FEW_FAILURES));
    }

    public boolean hasEnded() {
        return status.result().isPresent();
    }

    public JsonObject toJson() {
        return new JsonObject()
                .put("status", JobJson.write(status))
                .put("components", components.stream().map(JobJson::write).toList())
                .put("reason", reason.orElse(null))
                .put("attempt", attempt)
                .put("held", held)
                .put("is_array", isArray)
                .put("tasks", tasks.map(JobJson::counts).orElse(null))
                .put(
                        "failures",
                        tasks.map(array -> array.failures().stream()
                                        .map(JobJson::write)
                                        .toList())
                                .orElse(null));
    }

    public static JobSnapshot fromJson(JsonObject json) {
        List<ArrayStatus.Failure> failures =
                json.objects("failures").stream().map(JobJson::failure).toList();
        return new JobSnapshot(
                JobJson.status(json.object("status")),
                json.objects("components").stream().map(JobJson::component).toList(),
                JobJson.reason(json),
                json.integer("attempt"),
                json.flag("held"),
                json.flag("is_array"),
                json.has("tasks") ? Optional.of(JobJson.tasks(json.object("tasks"), failures)) : Optional.empty());
    }
}
