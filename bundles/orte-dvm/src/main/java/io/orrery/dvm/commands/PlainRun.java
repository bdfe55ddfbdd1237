package io.orrery.dvm.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.foreground.RunListener;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.support.Table;
import io.orrery.support.Workers;
import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A job of {@code orrery run} or {@code mpirun} on this machine, known by its launcher's pid. It asks the {@link PlainRunServer} there. */
record PlainRun(int pid) {
    private static final String ID_PREFIX = "run-";
    private static final String STUCK = "its launcher is suspended or stuck";

    /** The kernel accepts connections for a launcher that is stopped or stuck, which then never answers. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Longer than the launcher may take for the stacks. */
    private static final Duration LONGEST_ANSWER = Duration.ofMinutes(11);

    /** Returns this user's runs, from the names of their sockets. Without /proc it finds none. */
    private static List<PlainRun> all() {
        return UnixSockets.listenersAfter(RunListener.socketPrefix(), "\\d{1,9}").stream()
                .map(Integer::parseInt)
                .sorted()
                .map(PlainRun::new)
                .toList();
    }

    /** Takes {@code run-PID}, which must exist, or a bare pid. */
    static Optional<PlainRun> named(String id) {
        Optional<PlainRun> found = all().stream()
                .filter(run -> id.equals(run.id()) || id.equals("" + run.pid))
                .findAny();
        if (found.isEmpty() && id.startsWith(ID_PREFIX)) {
            throw new ProblemException(
                    "no job " + RawText.visible(id) + " is running on " + ThisProcess.hostName(),
                    "it has ended, is another user's, or was started on another machine",
                    "see orrery ps");
        }
        return found;
    }

    private String id() {
        return ID_PREFIX + pid;
    }

    /** Asks all runs in parallel, so that several that are stuck cost only one wait. */
    static List<JsonObject> summaries() {
        return all().stream()
                .map(run -> CompletableFuture.supplyAsync(
                        run::summary, task -> Workers.daemon("orrery-ps", task).start()))
                .toList()
                .stream()
                .flatMap(summary -> summary.join().stream())
                .toList();
    }

    /** Returns nothing if it has ended. */
    private Optional<JsonObject> summary() {
        var silent = new JsonObject().put("state", "silent");
        Optional<JsonObject> summary;
        try {
            summary = isSuspended()
                    ? Optional.of(silent.put("state", "suspended"))
                    : ask(PlainRunServer.SUMMARY, PATIENCE).map(JsonObject::parse);
        } catch (TimeoutException e) {
            summary = Optional.of(silent);
        }
        return summary.map(fields -> fields.put("id", id()).put("pid", pid));
    }

    private boolean isSuspended() {
        try {
            return Files.readString(Path.of("/proc/" + pid + "/status"), ISO_8859_1)
                    .contains("\nState:\tT");
        } catch (IOException e) {
            return false;
        }
    }

    static String tableOf(List<JsonObject> summaries) {
        var table = new Table("JOB", "STATE", "RANKS", "TIME", "COMMAND");
        for (JsonObject run : summaries) {
            table.add(
                    run.text("id"),
                    run.text("state"),
                    run.has("size") ? run.integer("size") : "-",
                    run.text("time", "-"),
                    run.text("command", "-"));
        }
        return table.toString();
    }

    String show(JobView view, boolean json) {
        if (isSuspended()) {
            throw noAnswer(STUCK);
        }
        try {
            // The quick question finds a stuck launcher sooner than the real one would.
            boolean lives = ask(PlainRunServer.SUMMARY, PATIENCE).isPresent();
            Optional<String> answer =
                    lives ? ask(PlainRunServer.questionFor(view, json), LONGEST_ANSWER) : Optional.empty();
            return answer.orElseThrow(() -> noAnswer("it has ended, or its socket is another user's"));
        } catch (TimeoutException e) {
            throw noAnswer(STUCK);
        }
    }

    private ProblemException noAnswer(String cause) {
        return new ProblemException(
                "the job " + id() + " does not answer", cause, "see orrery ps; fg continues a launcher");
    }

    /** Returns nothing if it has ended. */
    private Optional<String> ask(int question, Duration patience) throws TimeoutException {
        var answered = new CompletableFuture<Void>();
        byte[] answer = {};
        try {
            int socket = UnixSockets.connect(RunListener.socketPrefix() + pid);
            try (var in = DescriptorInput.owning(socket);
                    var out = new DescriptorOutput(socket)) {
                if (UnixSockets.isOurUsers(socket)) {
                    out.write(question);
                    var unused = answered.orTimeout(patience.toSeconds(), TimeUnit.SECONDS)
                            .whenComplete((done, late) -> in.close());
                    answer = in.readAllBytes();
                }
            }
        } catch (IOException gone) {
            // The launcher has ended, or the timer has closed the stream. Both are dealt with below.
        }
        if (!answered.complete(null)) {
            throw new TimeoutException();
        }
        // An answer that lacks its last line end was cut short.
        return Optional.of(RawText.decode(answer)).filter(text -> text.endsWith("\n"));
    }
}
