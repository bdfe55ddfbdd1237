package io.orrery.dvm.commands;

import io.orrery.api.ArrayStatus;
import io.orrery.api.EndReason;
import io.orrery.api.Job;
import io.orrery.api.JobResult;
import io.orrery.api.JobSpec;
import io.orrery.base.Problem;
import io.orrery.cli.foreground.ProgressDisplay;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Plural;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** {@code orrery wait}, in the DVM. */
final class WaitCommand {
    static final OptionTable<Flags> OPTIONS = JobSelection.table(
            Usage.of(
                    "orrery wait",
                    JobSelection.OPERANDS,
                    "Wait for jobs of the DVM",
                    "The status is that of the one job; for several or an array, 0 if all have succeeded and otherwise 1.\n"
                            + "Interrupting this leaves the jobs running.",
                    "orrery wait 3",
                    "orrery wait --json 3",
                    "orrery wait --all"),
            List.of(Flags.JSON));

    private static final int NAMED_FAILURES = 10;
    private static final long REDRAW_MILLISECONDS = 250;

    private final Request request;
    private final Invocation invocation;
    private final Flags flags = new Flags();
    private final JobSelection selection;
    private final ProgressDisplay display;
    private volatile List<Job> jobs;
    private boolean finished;

    WaitCommand(Request request) {
        this.request = request;
        invocation = request.invocation();
        selection = JobSelection.parse(OPTIONS, request, flags);
        display = new ProgressDisplay(invocation);
        jobs = selection.requireJobs();
    }

    CompletableFuture<Integer> execute() {
        if (selection.isOneJob() && jobs.size() == 1 && jobs.get(0).tasks().isEmpty()) {
            Job job = jobs.get(0);
            return job.result().thenApplyAsync(result -> reportOne(job, result), request.pool());
        }
        if (invocation.invoker().errorIsTerminal()) {
            redraw();
        }
        return awaitAll();
    }

    private int reportOne(Job job, JobResult result) {
        if (flags.json) {
            Json.print(invocation, json -> JobFields.writeEnded(job, result, json));
        }
        result.failure().ifPresent(failure -> invocation.printError(failure.render()));
        return result.status();
    }

    /** Jobs may submit more jobs, so a selection that is not by ids is made again until nothing in it is left. */
    private CompletableFuture<Integer> awaitAll() {
        return CompletableFuture.allOf(jobs.stream().map(Job::result).toArray(CompletableFuture<?>[]::new))
                .thenComposeAsync(
                        ended -> {
                            if (!selection.isByIds()) {
                                jobs = selection.jobs();
                            }
                            return jobs.stream().allMatch(job -> job.reason().isPresent())
                                    ? CompletableFuture.completedFuture(reportAll())
                                    : awaitAll();
                        },
                        request.pool());
    }

    private synchronized void redraw() {
        if (finished || request.over().isDone()) {
            return;
        }
        long total = 0;
        long ended = 0;
        long failed = 0;
        for (Job job : jobs) {
            Optional<ArrayStatus> tasks = job.tasks();
            Optional<EndReason> reason = job.reason();
            int size = tasks.map(ArrayStatus::size).orElse(1);
            int failures = tasks.map(array -> array.failures().size())
                    .orElse(reason.orElse(EndReason.SUCCEEDED) == EndReason.SUCCEEDED ? 0 : 1);
            total += size;
            failed += failures;
            ended += reason.isPresent()
                    ? size
                    : tasks.map(array -> array.succeeded() + failures).orElse(0);
        }
        if (ended < total) {
            display.show(failed == 0 ? "ended" : "ended, " + failed + " failed", ended, total);
        }
        CompletableFuture.delayedExecutor(REDRAW_MILLISECONDS, TimeUnit.MILLISECONDS, request.pool())
                .execute(this::redraw);
    }

    private int reportAll() {
        synchronized (this) {
            finished = true;
            display.clear();
        }
        List<Job> failed = jobs.stream()
                .filter(job -> job.reason().orElseThrow() != EndReason.SUCCEEDED)
                .toList();
        if (flags.json && selection.isOneJob() && jobs.size() == 1) {
            Json.print(
                    invocation,
                    json -> JobFields.writeEnded(
                            jobs.get(0), jobs.get(0).result().join(), json));
        } else if (flags.json) {
            Json.print(invocation, json -> {
                json.writeNumberField("failed", failed.size());
                Json.objects(json, "jobs", jobs, job -> JobFields.write(job, json));
            });
        }
        if (failed.size() == 1 && selection.isOneJob()) {
            invocation.printError(failureOf(failed.get(0)).render());
        } else if (!failed.isEmpty()) {
            var cause = new StringJoiner("\n");
            failed.stream().limit(NAMED_FAILURES).forEach(job -> cause.add(describe(job)));
            if (failed.size() > NAMED_FAILURES) {
                cause.add("and " + (failed.size() - NAMED_FAILURES) + " more");
            }
            invocation.printError(
                    new Problem(Plural.of(failed.size(), "job") + " failed", cause.toString(), "see orrery ps --failed")
                            .render());
        }
        return failed.isEmpty() ? 0 : ExitStatus.FAILED;
    }

    private static Problem failureOf(Job job) {
        JobResult result = job.status().result().orElseThrow();
        return result.failure().orElse(new Problem("it ended with status " + result.status(), "", ""));
    }

    private static String describe(Job job) {
        String name = job.spec().map(JobSpec::name).orElse("");
        Problem failure = failureOf(job);
        boolean causeIsShort = job.tasks().isPresent() || job.reason().orElseThrow() == EndReason.DEPENDENCY;
        return "job " + job.id() + (name.isEmpty() ? "" : " (" + name + ")") + ": " + failure.what()
                + (causeIsShort && !failure.cause().isEmpty()
                        ? "\n" + failure.cause().indent(2).stripTrailing()
                        : "");
    }
}
