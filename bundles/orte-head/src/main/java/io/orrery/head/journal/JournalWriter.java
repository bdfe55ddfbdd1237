package io.orrery.head.journal;

import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.support.Reasons;
import io.orrery.support.Workers;
import io.orrery.support.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Appends records on a thread of its own. Those that come during one write share the next, and its sync. */
final class JournalWriter {
    /** Where the lines go. */
    interface Disk extends Closeable {
        /** Adds all of the bytes, or none. */
        void append(byte[] lines, boolean sync) throws IOException;
    }

    /** @param environment of a job that is being submitted, whose owner waits for {@code refusal} */
    private record Entry(
            Supplier<JsonObject> record,
            boolean sync,
            @Nullable Map<String, String> environment,
            CompletableFuture<Optional<String>> refusal) {}

    /** The ends of tasks outlive this process at once, and a crash of the machine within this time of the next record. */
    private static final Duration SYNC_INTERVAL = Duration.ofSeconds(1);

    /** The ends of tasks that come within this time are written together. */
    private static final Duration GATHERING = Duration.ofMillis(5);

    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);

    private final String name;
    private final Disk disk;
    private final Consumer<String> warnings;
    private final BlockingQueue<Entry> queue = new LinkedBlockingQueue<>();
    private final Entry last = new Entry(JsonObject::new, true, null, new CompletableFuture<>());
    /** Ends that did not fit on the disk. They go in front of all later records. */
    private final ByteArrayOutputStream unwritten = new ByteArrayOutputStream();

    private Map<String, String> environment;
    private long lastSync = System.nanoTime();
    private boolean unsynced;
    private boolean failing;
    private boolean closed;

    JournalWriter(String name, Disk disk, Map<String, String> environment, Consumer<String> warnings) {
        this.name = name;
        this.disk = disk;
        this.environment = environment;
        this.warnings = warnings;
    }

    void start() {
        Workers.daemon("orrery-journal", this::run).start();
    }

    void appendJob(JsonObject record, Map<String, String> ofJob) {
        var entry = new Entry(() -> record, true, ofJob, new CompletableFuture<>());
        add(entry);
        Optional<String> refusal = entry.refusal().join();
        if (refusal.isPresent()) {
            throw new ProblemException(
                    Headline.CANNOT_WRITE_JOURNAL.with(name),
                    refusal.get(),
                    "make room there, and submit the job again");
        }
    }

    void append(Supplier<JsonObject> record, boolean sync, Runnable then) {
        var entry = new Entry(record, sync, null, new CompletableFuture<>());
        var unused = entry.refusal().thenRun(then);
        add(entry);
    }

    private synchronized void add(Entry entry) {
        if (closed) {
            entry.refusal().complete(Optional.of("the virtual machine has closed"));
        } else {
            queue.add(entry);
        }
    }

    @SuppressWarnings("ReferenceEquality") // The last entry is a marker.
    private void run() {
        var batch = new ArrayList<Entry>();
        try (disk) {
            for (boolean more = true; more; batch.clear()) {
                Entry first = unsynced || unwritten.size() > 0
                        ? queue.poll(RETRY_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)
                        : queue.take();
                if (first != null) {
                    batch.add(first);
                    if (!first.sync()) {
                        Thread.sleep(GATHERING.toMillis());
                    }
                    queue.drainTo(batch);
                }
                more = !batch.removeIf(entry -> entry == last);
                write(batch, !more);
            }
        } catch (IOException | InterruptedException e) {
            warnings.accept("cannot close the journal " + name + ": " + Reasons.of(e));
        } finally {
            last.refusal().complete(Optional.empty());
        }
    }

    private void write(List<Entry> batch, boolean isLast) {
        var lines = new ByteArrayOutputStream();
        lines.writeBytes(unwritten.toByteArray());
        Map<String, String> latest = environment;
        boolean sync = isLast || System.nanoTime() - lastSync >= SYNC_INTERVAL.toNanos();
        Optional<String> refusal = Optional.empty();
        try {
            for (Entry entry : batch) {
                JsonObject record = entry.record().get();
                if (entry.environment() != null) {
                    Records.addEnvironment(record, latest, entry.environment());
                    latest = entry.environment();
                }
                Lines.write(record, lines);
                sync |= entry.sync();
            }
            disk.append(lines.toByteArray(), sync);
            environment = latest;
            unwritten.reset();
            unsynced = !sync;
            lastSync = sync ? System.nanoTime() : lastSync;
            failing = false;
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            refusal = Optional.of(Reasons.of(e));
            keepEnds(batch, refusal.get(), isLast);
        }
        for (Entry entry : batch) {
            entry.refusal().complete(refusal);
        }
    }

    private void keepEnds(List<Entry> batch, String reason, boolean isLast) {
        for (Entry entry : batch) {
            if (entry.environment() == null) {
                Lines.write(entry.record().get(), unwritten);
            }
        }
        if (unwritten.size() > 0 && (isLast || !failing)) {
            failing = true;
            warnings.accept("cannot write the journal " + name + ": " + reason
                    + (isLast
                            ? "; the jobs whose ends are missing will run again"
                            : "; the ends of jobs are kept until there is room"));
        }
    }

    void close() {
        synchronized (this) {
            if (!closed) {
                closed = true;
                queue.add(last);
            }
        }
        Workers.awaitAll(List.of(last.refusal()), CLOSING_PATIENCE);
    }
}
