package io.orrery.dvm.commands;

import io.orrery.api.DvmEvent;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.TaskArray;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** {@code orrery logs}, in the DVM. */
final class LogsCommand {
    static final OptionTable<Flags> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery logs",
                    "JOB",
                    "Print a detached job's output",
                    "That of an array comes task by task.",
                    "orrery logs 3",
                    "orrery logs --follow --task 417 3"),
            List.of(
                    Option.of("--follow -f", "Go on until the job ends", (flags, words) -> flags.follow = true),
                    Option.of(
                            "--task INDEX",
                            "Only that of one task of an array",
                            (flags, words) ->
                                    flags.task = OptionalInt.of(Option.number(words.get(0), 0, Integer.MAX_VALUE)))));

    /** It polls, since inotify does not work on network file systems. */
    private static final long POLL_MILLISECONDS = 100;

    private final Request request;
    private final Flags flags = new Flags();
    private final Job job;
    private final JobSpec spec;

    LogsCommand(Request request) {
        this.request = request;
        job = JobSelection.find(
                request.dvm(),
                OPTIONS.parseAll(request.invocation(), flags, 1, 1).get(0));
        spec = job.spec().orElseThrow();
    }

    CompletableFuture<Integer> execute() {
        if (spec.outputFile().isEmpty()) {
            throw new ProblemException(
                    "job " + job.id() + " has no output file",
                    "its output went to whoever submitted it",
                    "submit it with --detach");
        }
        if (flags.task.isPresent()) {
            requireTask(flags.task.getAsInt());
        }
        Optional<Path> file = spec.outputFileOf(job.id(), flags.task);
        if (file.isPresent() && flags.follow) {
            return tail(file.get());
        }
        if (flags.follow && job.reason().isEmpty()) {
            return followTasks();
        }
        if (file.isPresent()) {
            copyIfStarted(file.get(), 0);
        } else {
            TaskArray array = spec.array().orElseThrow();
            IntStream.range(0, startedTasks()).forEach(position -> copy(fileOf(array.indexAt(position)), 0));
        }
        return CompletableFuture.completedFuture(0);
    }

    private void requireTask(int index) {
        if (spec.array().isEmpty() || spec.array().get().positionOf(index).isEmpty()) {
            throw new ProblemException(
                    "job " + job.id() + " has no task " + index,
                    spec.array().map(array -> "its tasks are " + array).orElse("it is no array"),
                    "see orrery ps " + job.id());
        }
    }

    /** Tasks start in order. Only these have output: a file with a later task's name is left from an earlier job. */
    private int startedTasks() {
        return job.tasks().map(tasks -> tasks.size() - tasks.unstarted()).orElse(0);
    }

    private Path fileOf(int task) {
        return spec.outputFileOf(job.id(), OptionalInt.of(task)).orElseThrow();
    }

    private boolean isEndOf(DvmEvent event) {
        return event.job() == job.id() && event.kind() == DvmEvent.Kind.ENDED;
    }

    private CompletableFuture<Integer> followTasks() {
        return EventsCommand.follow(request, 0, (event, status) -> {
            if (isEndOf(event)) {
                event.task().ifPresentOrElse(task -> copy(fileOf(task), 0), () -> status.complete(0));
            }
        });
    }

    private CompletableFuture<Integer> tail(Path file) {
        CompletableFuture<Integer> taskEnded = flags.task.isEmpty()
                ? new CompletableFuture<>()
                : EventsCommand.follow(request, 0, (event, status) -> {
                    if (isEndOf(event) && event.task().equals(flags.task)) {
                        status.complete(0);
                    }
                });
        List<CompletableFuture<?>> end = List.of(CompletableFuture.anyOf(job.result(), taskEnded, request.over()));
        long offset = 0;
        for (boolean isLast = false; !isLast; ) {
            isLast = Workers.awaitAll(end, Duration.ofMillis(POLL_MILLISECONDS));
            offset = copyIfStarted(file, offset);
        }
        return CompletableFuture.completedFuture(0);
    }

    private long copyIfStarted(Path file, long offset) {
        boolean waits = flags.task.isPresent()
                && spec.array().orElseThrow().positionOf(flags.task.getAsInt()).orElseThrow() >= startedTasks();
        return waits ? offset : copy(file, offset);
    }

    /** Prints the file from the offset on, and returns the new offset. A job that has printed nothing has no file, and one such as /dev/null keeps nothing. */
    private long copy(Path file, long offset) {
        if (!Files.isRegularFile(file)) {
            return offset;
        }
        InputStream in;
        try {
            in = Channels.newInputStream(Files.newByteChannel(file).position(offset));
        } catch (IOException e) {
            throw new ProblemException(Headline.CANNOT_READ.with(RawText.of(file)), Reasons.of(e), "");
        }
        try (in) {
            return offset + in.transferTo(request.invocation().out());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
