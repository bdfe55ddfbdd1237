package io.orrery.dvm.commands;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.orrery.api.Job;
import io.orrery.api.JobStatus;
import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.cli.foreground.RunListener;
import io.orrery.cli.output.Json;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.process.ThisProcess;
import io.orrery.linux.socket.UnixSockets;
import io.orrery.support.Table;
import io.orrery.support.Workers;
import io.orrery.support.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A job of {@code orrery run} or {@code mpirun} on this machine, known by its launcher's pid. Both ends of the exchange are
 * here: {@code orrery ps} sends one byte, the launcher writes its answer, and hangs up.
 */
public record PlainRun(int pid) {
    private static final String ID_PREFIX = "run-";

    /** Asks for its line in the list. Any other question is the index of a view in {@link #VIEWS}, with {@link #AS_JSON} or without. */
    private static final int SUMMARY = 0x20;

    private static final int AS_JSON = 0x40;
    private static final List<JobView> VIEWS = List.of(JobView.values());

    /** A launcher that is stopped, as by Ctrl-Z, takes the call and says nothing. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Beyond any limit that the launcher has for itself. */
    private static final Duration LONGEST_ANSWER = Duration.ofMinutes(11);

    /** Returns this user's, as far as their sockets' names tell. Without /proc there are none. */
    private static List<PlainRun> all() {
        Pattern line = Pattern.compile(DvmAddress.LISTENER + RunListener.socketPrefix() + "(\\d{1,9})");
        try (Stream<String> lines = Files.lines(Path.of("/proc/net/unix"), ISO_8859_1)) {
            return lines.map(line::matcher)
                    .filter(Matcher::matches)
                    .map(match -> Integer.parseInt(match.group(1)))
                    .sorted()
                    .distinct()
                    .map(PlainRun::new)
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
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

    /** Asks all at once. */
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
                    : ask(SUMMARY, PATIENCE).map(JsonObject::parse);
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
        String cause = "its launcher is suspended or stuck";
        try {
            Optional<String> answer = Optional.empty();
            if (!isSuspended()) {
                answer = ask(SUMMARY, PATIENCE).isEmpty()
                        ? answer
                        : ask(VIEWS.indexOf(view) | (json ? AS_JSON : 0), LONGEST_ANSWER);
                cause = "it has ended, or its socket is another user's";
            }
            if (answer.isPresent()) {
                return answer.get();
            }
        } catch (TimeoutException e) {
            // The cause is set.
        }
        throw new ProblemException(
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
            // So there is no answer.
        }
        if (!answered.complete(null)) {
            throw new TimeoutException();
        }
        // An answer that lacks its last line end was cut short.
        return Optional.of(RawText.decode(answer)).filter(text -> text.endsWith("\n"));
    }

    /** The launcher's end. */
    public static void answer(Job job, int socket) throws IOException {
        try (var in = new DescriptorInput(socket);
                var out = new DescriptorOutput(socket)) {
            int question = in.read();
            int view = question & ~AS_JSON;
            if (question == SUMMARY) {
                JobStatus status = job.status();
                Json.write(out, json -> {
                    json.writeStringField("state", JobFields.word(status.state()));
                    json.writeNumberField("size", status.size());
                    json.writeStringField("submitted", status.submitted().toString());
                    json.writeStringField("time", JobList.timeOf(status));
                    json.writeStringField("command", status.command());
                });
            } else if (view >= 0 && view < VIEWS.size()) {
                var text = new ByteArrayOutputStream();
                VIEWS.get(view).show(job, question != view, text, Runnable::run).join();
                text.writeTo(out);
            }
        }
    }
}
