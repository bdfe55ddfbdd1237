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
import io.orrery.linux.Signals;
import io.orrery.support.Ranges;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** {@code orrery wait} and {@code orrery kill}, in the DVM. */
final class JobCommands {
    static final OptionTable<Flags> WAIT = new OptionTable<>(
            Usage.of(
                    "orrery wait",
                    "JOB",
                    "Wait for a job of the DVM, and exit with its status",
                    "Interrupting this leaves the job running.",
                    "orrery wait 3",
                    "orrery wait --json 3"),
            List.of(Flags.JSON));

    static final OptionTable<Flags> KILL = new OptionTable<>(
            Usage.of(
                    "orrery kill",
                    "JOB",
                    "End a job of the DVM, or signal its ranks",
                    "Without options, it returns when the job is gone.",
                    "orrery kill 3",
                    "orrery kill 3 --rank 0 --signal USR1"),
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

    private JobCommands() {}

    static Job find(Dvm dvm, String id) {
        if (!Ranges.isNumber(id, 9)) {
            throw new ProblemException("'" + id + "' is not a job's id", "", "take one from orrery ps --all");
        }
        return dvm.attach(Integer.parseInt(id))
                .orElseThrow(() -> new ProblemException(
                        "the DVM '" + dvm.name() + "' has no job " + id,
                        "it was never submitted there, or more than orte_job_history_size jobs have ended since",
                        "see orrery ps --all"));
    }

    static CompletableFuture<Integer> await(Request request) {
        Invocation invocation = request.invocation();
        var flags = new Flags();
        Job job = find(request.dvm(), WAIT.parseAll(invocation, flags, 1, 1).get(0));
        return job.result()
                .thenApplyAsync(
                        result -> {
                            if (flags.json) {
                                Json.print(invocation, json -> JobFields.writeEnded(job.status(), result, json));
                            }
                            result.failure().ifPresent(failure -> invocation.printError(failure.render()));
                            return result.status();
                        },
                        request.pool());
    }

    /** {@link Job#signal} refuses a waiting job and an absent rank too, but cannot name a command as the remedy. */
    static CompletableFuture<Integer> kill(Request request) {
        Invocation invocation = request.invocation();
        var flags = new Flags();
        Job job = find(request.dvm(), KILL.parseAll(invocation, flags, 1, 1).get(0));
        JobStatus status = job.status();
        int signal = flags.signal.orElse(Signals.TERM);
        // A queued job has no rank that could catch a fatal signal, so such a signal ends it.
        boolean ends = flags.signal.isEmpty()
                || (status.started().isEmpty() && (Signals.isEnding(signal) || signal == Signals.KILL));
        if (status.result().isPresent()) {
            invocation.warn("job " + job.id() + " has already ended");
        } else if (flags.rank.isEmpty() && ends) {
            job.cancel(signal);
            return job.result().thenApply(result -> 0);
        } else if (status.started().isEmpty()) {
            throw new ProblemException(
                    "job " + job.id() + " has no rank to signal",
                    "it is still queued",
                    "end it with orrery kill " + job.id());
        } else if (flags.rank.isEmpty()) {
            job.signal(signal);
        } else if (flags.rank.getAsInt() < status.size()) {
            job.signal(flags.rank.getAsInt(), signal);
        } else {
            throw new ProblemException(
                    "job " + job.id() + " has no rank " + flags.rank.getAsInt(),
                    "its size is " + status.size(),
                    "see orrery ps " + job.id());
        }
        return CompletableFuture.completedFuture(0);
    }
}
