package io.orrery.head.events;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.JobEvent;
import io.orrery.api.TimedEvent;
import io.orrery.base.ProblemException;
import io.orrery.head.output.JobFiles;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.SerialExecutor;
import io.orrery.support.VariableNames;
import io.orrery.support.Workers;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Writes a job's events as JSON Lines. Fields and kinds may be added within a version, and none is renamed. The target is opened and written on a worker,
 * since either can block for ever.
 */
public final class EventLog {
    public static final Variable<String> TARGET = Variable.string(
            VariableNames.ORTE_REPORT_EVENTS,
            "Write each job event as a line of JSON to this file, or to the Unix socket unix:PATH");

    private static final int VERSION = 1;
    /** How long a reader may take nothing, at the end of the job or with a full backlog. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    /** A target that cannot be opened within this time refuses the job. One that fails later ends it. */
    private static final Duration REFUSAL_PATIENCE = Duration.ofSeconds(1);

    private static final int MAX_BACKLOG = 100_000;
    private static final int FILE_TYPE = 0xf000;
    private static final int FIFO = 0x1000;
    private static final int SOCKET = 0xc000;

    private final int job;
    private final String target;
    private final Path path;
    private final Executor pool;
    private final Executor writer;
    private final Consumer<String> warnings;
    /** Completes once the target is known to be a FIFO, whose opening waits for a reader. */
    private final CompletableFuture<Void> isFifo = new CompletableFuture<>();

    private final CompletableFuture<OutputStream> out = new CompletableFuture<>();
    private final AtomicInteger backlog = new AtomicInteger();
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile long lastWritten = System.nanoTime();

    private EventLog(int job, String target, Path path, Executor pool, Consumer<String> warnings) {
        this.job = job;
        this.target = target;
        this.path = path;
        this.pool = pool;
        this.warnings = warnings;
        writer = new SerialExecutor(pool);
    }

    /**
     * Begins to open the log, if one is wanted. This blocks for a bounded time.
     *
     * @throws ProblemException if it cannot be opened
     */
    public static Optional<EventLog> open(int job, Settings settings, JobFiles files, Executor pool) {
        String target = settings.get(TARGET);
        if (target.isEmpty()) {
            return Optional.empty();
        }
        var log = new EventLog(
                job, target, files.resolve(target.replaceFirst("^(unix|file):(//)?", "")), pool, settings::warn);
        log.writer.execute(() -> log.openTarget(files));
        Workers.awaitAll(List.of(CompletableFuture.anyOf(log.isFifo, log.out)), REFUSAL_PATIENCE);
        try {
            var unused = log.out.getNow(null);
        } catch (CompletionException e) {
            throw new ProblemException(Problems.of(e));
        }
        return Optional.of(log);
    }

    private void openTarget(JobFiles files) {
        try {
            int type = Files.exists(path) ? (int) Files.getAttribute(path, "unix:mode") & FILE_TYPE : 0;
            if (type == FIFO) {
                isFifo.complete(null);
            }
            out.complete(
                    target.startsWith("unix:") || type == SOCKET
                            ? Channels.newOutputStream(SocketChannel.open(UnixDomainSocketAddress.of(path)))
                            : files.create(path));
        } catch (IOException | RuntimeException e) {
            closed.set(true);
            out.completeExceptionally(new ProblemException(
                    Headline.CANNOT_REPORT_EVENTS.with(target),
                    Reasons.of(e),
                    "give --report-events a file that you can write to, or a socket that listens"));
        }
    }

    /** Completes once the target is open, or with the reason that it cannot be. */
    public CompletableFuture<?> opened() {
        return out;
    }

    /** It does not block. */
    void append(TimedEvent event) {
        if (closed.get()) {
            return;
        }
        if (backlog.getAndIncrement() == 0) {
            lastWritten = System.nanoTime();
        } else if (backlog.get() > MAX_BACKLOG && System.nanoTime() - lastWritten > PATIENCE.toNanos()) {
            close(Optional.of("it takes no more"));
        }

        writer.execute(() -> {
            try {
                if (!closed.get()) {
                    out.join().write(lineOf(event));
                }
            } catch (IOException e) {
                close(Optional.of(Reasons.of(e)));
            }
            lastWritten = System.nanoTime();
            backlog.decrementAndGet();
        });
    }

    /** Writes the last event and closes. This blocks for a bounded time. */
    public void finish(JobEvent.Ended last) {
        append(TimedEvent.of(job, Instant.now(), last));
        var written = new CompletableFuture<Void>();
        writer.execute(() -> written.complete(null));
        if (!out.isDone()) {
            close(Optional.of(isFifo.isDone() ? "nobody has opened it to read" : "it does not open"));
        } else {
            close(Workers.awaitAll(List.of(written), PATIENCE) ? Optional.empty() : Optional.of("it takes no more"));
        }
    }

    private void close(Optional<String> failure) {
        if (closed.getAndSet(true)) {
            return;
        }
        failure.ifPresent(reason -> warnings.accept("the events for " + target + " end here: " + reason));
        if (failure.isEmpty()) {
            closeTarget(out.join());
            return;
        }
        var unused = out.thenAcceptAsync(this::closeTarget, pool);
        if (isFifo.isDone() && !out.isDone()) {
            pool.execute(this::releaseOpener);
        }
    }

    /** Opening a FIFO for both reading and writing never waits, and frees the worker that waits for a reader. */
    private void releaseOpener() {
        try (var reader = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            Workers.awaitAll(List.of(out), PATIENCE);
        } catch (IOException e) {
            warnings.accept("cannot let go of " + target + ": " + Reasons.of(e));
        }
    }

    private void closeTarget(OutputStream stream) {
        try {
            stream.close();
        } catch (IOException e) {
            warnings.accept("cannot close " + target + ": " + Reasons.of(e));
        }
    }

    private byte[] lineOf(TimedEvent event) throws IOException {
        var line = new ByteArrayOutputStream();
        try (JsonGenerator json = new JsonFactory().createGenerator(line)) {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeStringField("time", event.time().toString());
            json.writeNumberField("job", job);
            if (event.task().isPresent()) {
                json.writeNumberField("task", event.task().getAsInt());
            }
            if (event.attempt() > 0) {
                json.writeNumberField("attempt", event.attempt());
            }
            EventFields.write(event.event(), json);
            json.writeEndObject();
            json.writeRaw('\n');
        }
        return line.toByteArray();
    }
}
