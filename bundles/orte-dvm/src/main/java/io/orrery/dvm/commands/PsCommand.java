package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobStatus;
import io.orrery.base.ProblemException;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.support.Plural;
import io.orrery.support.Ranges;
import io.orrery.support.json.JsonObject;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** {@code orrery ps}. It runs in the DVM, if there is one. */
public final class PsCommand {
    static final OptionTable<Flags> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery ps",
                    "[JOB]",
                    "List the jobs, or one job's ranks and failed tasks",
                    "It also reaches your jobs of run and mpirun on this machine, as run-PID.\nWith ORRERY_DVM set, it lists only the jobs of that DVM.",
                    "orrery ps --all",
                    "orrery ps 3",
                    "orrery ps --why 3",
                    "orrery ps --stacks run-4711"),
            List.of(
                    Option.of("--all -a", "List the jobs that have ended too", (flags, words) -> flags.all = true),
                    Option.of(
                            "--failed",
                            "List the jobs that have failed, or have a task that has",
                            (flags, words) -> flags.failed = true),
                    JobSelection.BY_NAME,
                    JobSelection.BY_LABEL,
                    Option.of("--why", "Say what the job waits for", (flags, words) -> flags.view = JobView.WHY),
                    Option.of(
                            "--stacks",
                            "Show where in their programs the job's ranks are",
                            (flags, words) -> flags.view = JobView.STACKS),
                    Flags.JSON));

    private final Dvm dvm;
    private final Invocation invocation;
    private final Executor pool;
    private final Flags flags = new Flags();

    PsCommand(Request request) {
        dvm = request.dvm();
        invocation = request.invocation();
        pool = request.pool();
    }

    CompletableFuture<Integer> execute() {
        Optional<String> id = parse(invocation, flags);
        if (id.isPresent()) {
            // A bare number means the DVM's job if there is one, and otherwise the pid of a plain run.
            boolean isOurs = Ranges.isNumber(id.get(), 9)
                    && dvm.attach(Integer.parseInt(id.get())).isPresent();
            return !isOurs && showPlainRun(id.get(), flags, invocation)
                    ? CompletableFuture.completedFuture(0)
                    : flags.view
                            .show(JobSelection.find(dvm, id.get()), flags.json, invocation.out(), pool)
                            .thenApply(done -> 0);
        }
        List<JsonObject> runs = plainRuns(flags, invocation);
        List<Job> matching = JobSelection.matching(dvm, flags);
        List<Job> failed = matching.stream().filter(PsCommand::hasFailure).toList();
        List<Job> jobs = flags.failed
                ? failed
                : matching.stream()
                        .filter(job -> flags.all || job.reason().isEmpty())
                        .toList();
        if (flags.json) {
            printJson(jobs, failed.size(), runs, invocation);
        } else {
            invocation.print(JobList.of(jobs) + (runs.isEmpty() ? "" : "\n" + PlainRun.tableOf(runs)));
            if (!flags.all && !flags.failed && !failed.isEmpty()) {
                invocation.printError(
                        "orrery: " + Plural.of(failed.size(), "job") + " had failures; see orrery ps --failed\n");
            }
        }
        return CompletableFuture.completedFuture(0);
    }

    /** Shows plain runs where there is no DVM. Returns false, having printed nothing, if there is none to show. */
    public static boolean executeWithoutDvm(Invocation invocation) {
        var flags = new Flags();
        Optional<String> id = parse(invocation, flags);
        if (id.isPresent()) {
            return showPlainRun(id.get(), flags, invocation);
        }
        List<JsonObject> runs = plainRuns(flags, invocation);
        if (runs.isEmpty()) {
            return false;
        }
        if (flags.json) {
            printJson(List.of(), 0, runs, invocation);
        } else {
            invocation.print(PlainRun.tableOf(runs));
        }
        return true;
    }

    /** Returns the job's id, if there is one. */
    private static Optional<String> parse(Invocation invocation, Flags flags) {
        List<String> operands = OPTIONS.parseAll(invocation, flags, 0, 1);
        if (operands.isEmpty() && flags.view != JobView.RANKS) {
            String option = "--" + JobFields.word(flags.view);
            throw new ProblemException(
                    option + " lacks its job", "", "orrery ps " + option + " 3, with an id from orrery ps");
        }
        return operands.stream().findFirst();
    }

    private static boolean showPlainRun(String id, Flags flags, Invocation invocation) {
        Optional<PlainRun> run = PlainRun.named(id);
        run.ifPresent(found -> invocation.print(found.show(flags.view, flags.json)));
        return run.isPresent();
    }

    /** Returns none if a DVM is named or jobs are filtered, so that a script's list has only its own jobs. */
    private static List<JsonObject> plainRuns(Flags flags, Invocation invocation) {
        boolean narrowed = flags.failed
                || JobSelection.isFiltered(flags)
                || !invocation
                        .environment()
                        .getOrDefault(DvmFinder.VARIABLE, "")
                        .isEmpty();
        return narrowed ? List.of() : PlainRun.summaries();
    }

    private static void printJson(List<Job> jobs, int failed, List<JsonObject> runs, Invocation invocation) {
        Json.print(invocation, json -> {
            Json.objects(json, "jobs", jobs, job -> JobFields.write(job, json));
            json.writeNumberField("failed", failed);
            json.writeArrayFieldStart("runs");
            for (JsonObject run : runs) {
                json.writeRawValue(run.toString());
            }
            json.writeEndArray();
        });
    }

    private static boolean hasFailure(Job job) {
        return job.status().state() == JobStatus.State.FAILED
                || job.tasks().filter(tasks -> !tasks.failures().isEmpty()).isPresent();
    }
}
