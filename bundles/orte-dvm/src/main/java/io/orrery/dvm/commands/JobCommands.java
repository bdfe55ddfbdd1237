package io.orrery.dvm.commands;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.JobStatus;
import io.orrery.base.ProblemException;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.command.Invocation;
import io.orrery.linux.Signals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** {@code orrery kill}, {@code hold} and {@code release}, in the DVM. */
final class JobCommands {
    static final OptionTable<Flags> KILL = JobSelection.table(
            Usage.of(
                    "orrery kill",
                    JobSelection.OPERANDS,
                    "End jobs of the DVM, or signal their ranks",
                    "Without a signal or a rank, it returns when the jobs are gone.",
                    "orrery kill 3",
                    "orrery kill 3 --rank 0 --signal USR1",
                    "orrery kill --label stage=fit"),
            List.of(
                    Option.of(
                            "--rank R",
                            "Signal only this rank",
                            (flags, words) ->
                                    flags.rank = OptionalInt.of(Option.number(words.get(0), 0, Integer.MAX_VALUE))),
                    Option.of(
                            "--signal -s S",
                            "Send this signal, by name or number. Default: TERM",
                            (flags, words) -> flags.signal = OptionalInt.of(Signals.parse(words.get(0))))));

    static final OptionTable<Flags> HOLD = JobSelection.table(
            Usage.of(
                    "orrery hold",
                    JobSelection.OPERANDS,
                    "Keep jobs of the DVM from starting",
                    "What runs goes on, but no further task or retry starts.",
                    "orrery hold 3"),
            List.of());

    static final OptionTable<Flags> RELEASE = JobSelection.table(
            Usage.of("orrery release", JobSelection.OPERANDS, "Let jobs that are held start", "", "orrery release 3"),
            List.of());

    private JobCommands() {}

    /** Returns the selected jobs that have not ended. Queued ones come first, or killing a running one would start them. */
    private static List<Job> live(JobSelection selection, Invocation invocation) {
        var live = new ArrayList<Job>();
        var running = new ArrayList<Job>();
        for (Job job : selection.requireJobs()) {
            JobStatus status = job.status();
            if (status.result().isEmpty()) {
                (status.started().isEmpty() ? live : running).add(job);
            } else if (selection.isByIds()) {
                invocation.warn("job " + job.id() + " has already ended");
            }
        }
        // Newest first, so that a job is cancelled before those that it depends on, and its reason says so.
        live.sort(Comparator.comparingInt(Job::id).reversed());
        live.addAll(running);
        return live;
    }

    static CompletableFuture<Integer> hold(Request request) {
        JobSelection selection = JobSelection.parse(HOLD, request, new Flags());
        for (Job job : live(selection, request.invocation())) {
            job.hold();
            if (selection.isByIds()
                    && job.status().started().isPresent()
                    && job.tasks().isEmpty()) {
                request.invocation().warn("job " + job.id() + " has started, and goes on");
            }
        }
        return CompletableFuture.completedFuture(0);
    }

    static CompletableFuture<Integer> release(Request request) {
        live(JobSelection.parse(RELEASE, request, new Flags()), request.invocation()).stream()
                .filter(Job::isHeld)
                .sorted(Comparator.comparingInt(
                                (Job job) -> job.spec().map(JobSpec::priority).orElse(0))
                        .reversed()
                        .thenComparingInt(Job::id))
                .forEach(Job::release);
        return CompletableFuture.completedFuture(0);
    }

    static CompletableFuture<Integer> kill(Request request) {
        var flags = new Flags();
        JobSelection selection = JobSelection.parse(KILL, request, flags);
        int signal = flags.signal.orElse(Signals.TERM);
        var ending = new ArrayList<Job>();
        var signalled = new ArrayList<Job>();
        for (Job job : live(selection, request.invocation())) {
            boolean waits = job.status().started().isEmpty();
            // A queued job has no rank that could catch a fatal signal, so such a signal ends it.
            if (flags.rank.isEmpty()
                    && (flags.signal.isEmpty() || (waits && (Signals.isEnding(signal) || signal == Signals.KILL)))) {
                ending.add(job);
            } else if (!waits || selection.isByIds()) {
                requireRank(job.status(), flags.rank.orElse(0));
                signalled.add(job);
            }
        }
        ending.forEach(job -> job.cancel(signal));
        signalled.forEach(job -> job.signal(flags.rank.orElse(JobSpec.ALL_RANKS), signal));
        return CompletableFuture.allOf(ending.stream().map(Job::result).toArray(CompletableFuture<?>[]::new))
                .thenApply(gone -> 0);
    }

    /** {@link Job#signal} checks the same. Checking all jobs first means that an error leaves none of them signalled. */
    private static void requireRank(JobStatus job, int rank) {
        if (job.started().isEmpty()) {
            throw new ProblemException(
                    "job " + job.id() + " has no rank to signal",
                    "it is still queued",
                    "end it with orrery kill " + job.id());
        }
        if (rank >= job.size()) {
            throw new ProblemException(
                    "job " + job.id() + " has no rank " + rank,
                    "its size is " + job.size(),
                    "see orrery ps " + job.id());
        }
    }
}
