package io.orrery.head.events;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.JobEvent;
import io.orrery.base.ProblemException;
import io.orrery.head.output.JobFiles;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Reasons;
import io.orrery.support.SerialExecutor;
import io.orrery.support.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Writes a job's events as JSON Lines. Fields and kinds may be added within a version, and none is renamed. */
public final class EventLog {
    public static final Variable<String> TARGET = Variable.string(
            "orte_report_events",
            "Write each job event as a line of JSON to this file, or to the Unix socket unix:PATH");
    private static final int VERSION = 1;
    /** How long the end of a job waits for a reader that has stalled. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final int job;
    private final String target;
    private final OutputStream out;
    private final Executor writer;
    private final Consumer<String> warnings;
    private volatile boolean closed;

    private EventLog(int job, String target, OutputStream out, Executor pool, Consumer<String> warnings) {
        this.job = job;
        this.target = target;
        this.out = out;
        this.writer = new SerialExecutor(pool);
        this.warnings = warnings;
    }

    /** @throws ProblemException if one is wanted, and cannot be opened */
    public static Optional<EventLog> open(int job, Settings settings, JobFiles files, Executor pool) {
        String target = settings.get(TARGET);
        if (target.isEmpty()) {
            return Optional.empty();
        }
        Path path = files.resolve(target.replaceFirst("^(unix|file):(//)?", ""));
        try {
            boolean socket = target.startsWith("unix:")
                    || (Files.exists(path) && ((int) Files.getAttribute(path, "unix:mode") & 0xf000) == 0xc000);
            return Optional.of(new EventLog(
                    job,
                    target,
                    socket
                            ? Channels.newOutputStream(SocketChannel.open(UnixDomainSocketAddress.of(path)))
                            : files.create(path),
                    pool,
                    settings::warn));
        } catch (IOException e) {
            throw new ProblemException(
                    "cannot report events to " + target,
                    Reasons.of(e),
                    "give --report-events a file that you can write to, or a socket that listens");
        }
    }

    /** It does not block. */
    void append(JobEvent event) {
        Instant time = Instant.now();
        writer.execute(() -> {
            try {
                if (!closed) {
                    out.write(lineOf(event, time));
                }
            } catch (IOException e) {
                giveUp(Reasons.of(e));
            }
        });
    }

    /** Writes the last event and closes. This blocks for a bounded time. */
    public void finish(JobEvent.Ended last) {
        append(last);
        var written = new CompletableFuture<Void>();
        writer.execute(() -> written.complete(null));
        if (!Workers.awaitAll(List.of(written), PATIENCE)) {
            giveUp("it takes no more");
        }
        close();
    }

    private void giveUp(String reason) {
        if (!closed) {
            warnings.accept("the events for " + target + " end here: " + reason);
        }
        close();
    }

    private void close() {
        closed = true;
        try {
            out.close();
        } catch (IOException e) {
            warnings.accept("cannot close " + target + ": " + Reasons.of(e));
        }
    }

    private byte[] lineOf(JobEvent event, Instant time) throws IOException {
        var line = new ByteArrayOutputStream();
        try (JsonGenerator json = new JsonFactory().createGenerator(line)) {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeStringField("time", time.toString());
            json.writeNumberField("job", job);
            EventFields.write(event, json);
            json.writeEndObject();
            json.writeRaw('\n');
        }
        return line.toByteArray();
    }
}
