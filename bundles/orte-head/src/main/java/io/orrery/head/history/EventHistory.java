package io.orrery.head.history;

import io.orrery.api.DvmEvent;
import io.orrery.api.Subscription;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Problems;
import io.orrery.support.Reasons;
import io.orrery.support.Scheduler;
import io.orrery.support.SerialExecutor;
import io.orrery.support.Workers;
import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects a virtual machine's events, and replays them. Readers get them from the file, so a slow one costs no memory. Safe from any thread. */
public final class EventHistory implements Consumer<Supplier<JsonObject>> {
    public static final Variable<Integer> MAX_MEBIBYTES = Variable.of(
                    "orte_event_history_size",
                    ValueType.intBetween(1, 1 << 20),
                    1024,
                    "How many MiB of events a virtual machine keeps. When they are full, it starts again with none")
            .atLevel(3)
            .with(Variable.Flag.PER_DVM);

    /** Events that come within this time are written together. */
    private static final Duration GATHERING = Duration.ofMillis(20);

    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(1);

    /** A disk that takes nothing must not fill the memory. */
    private static final int MAX_UNWRITTEN = 200_000;

    private final EventFile file;
    private final Scheduler loop;
    private final Executor workers;
    private final Executor writer;
    private final Consumer<String> warnings;
    private final BlockingQueue<Supplier<JsonObject>> unwritten = new LinkedBlockingQueue<>(MAX_UNWRITTEN);
    private final AtomicBoolean writeIsDue = new AtomicBoolean();
    private final AtomicBoolean warned = new AtomicBoolean();
    private final Set<Follower> followers = ConcurrentHashMap.newKeySet();

    public EventHistory(EventFile file, Scheduler loop, Executor workers, Consumer<String> warnings) {
        this.file = file;
        this.loop = loop;
        this.workers = workers;
        this.warnings = warnings;
        writer = new SerialExecutor(workers);
    }

    /** Adds an event, whose text is made later and on another thread. It does not block. */
    @Override
    public void accept(Supplier<JsonObject> event) {
        if (!unwritten.offer(event)) {
            workers.execute(() -> warnOfLoss("the disk does not keep up"));
        }
        if (!writeIsDue.getAndSet(true)) {
            loop.execute(() -> loop.after(GATHERING, () -> writer.execute(this::write)));
        }
    }

    private synchronized void write() {
        writeIsDue.set(false);
        var events = new ArrayList<Supplier<JsonObject>>();
        if (unwritten.drainTo(events) > 0) {
            try {
                file.append(events.stream().map(event -> event.get().toString()).toList());
            } catch (IOException e) {
                warnOfLoss(Reasons.of(e));
            }
            followers.forEach(Follower::wake);
        }
    }

    private void warnOfLoss(String reason) {
        if (!warned.getAndSet(true)) {
            warnings.accept("some of the DVM's events are lost: " + reason);
        }
    }

    /** This blocks. */
    public void replay(long since, Consumer<DvmEvent> receiver) {
        write();
        long last = file.lastSequence();
        EventFile.Cursor cursor = file.new Cursor(since);
        for (List<String> lines = read(cursor); !lines.isEmpty(); lines = read(cursor)) {
            for (String line : lines) {
                DvmEvent event = DvmEvent.fromJson(line);
                if (event.sequence() > last) {
                    return;
                }
                receiver.accept(event);
            }
        }
    }

    private static List<String> read(EventFile.Cursor cursor) {
        try {
            return cursor.next();
        } catch (IOException e) {
            throw new ProblemException(Headline.CANNOT_READ.with("the DVM's events"), Reasons.of(e), "");
        }
    }

    public Subscription follow(long since, Consumer<DvmEvent> listener) {
        var follower = new Follower(file.new Cursor(since), listener);
        followers.add(follower);
        follower.wake();
        return follower;
    }

    /** Gives the followers a moment to take the last events. This blocks for a bounded time. */
    public void close() {
        var closed = CompletableFuture.runAsync(this::write, writer)
                .thenCompose(written -> CompletableFuture.allOf(
                        followers.stream().map(Follower::caughtUp).toArray(CompletableFuture<?>[]::new)));
        Workers.awaitAll(List.of(closed), CLOSING_PATIENCE);
        followers.forEach(Follower::close);
    }

    private final class Follower implements Subscription {
        private final EventFile.Cursor cursor;
        private final Executor thread = new SerialExecutor(workers);
        private final AtomicBoolean awake = new AtomicBoolean();
        private volatile @Nullable Consumer<DvmEvent> listener;

        Follower(EventFile.Cursor cursor, Consumer<DvmEvent> listener) {
            this.cursor = cursor;
            this.listener = listener;
        }

        void wake() {
            if (!awake.getAndSet(true)) {
                thread.execute(this::catchUp);
            }
        }

        CompletableFuture<Void> caughtUp() {
            return CompletableFuture.runAsync(this::catchUp, thread);
        }

        private void catchUp() {
            awake.set(false);
            for (List<String> lines = more(); !lines.isEmpty(); lines = more()) {
                lines.forEach(this::deliver);
            }
        }

        private List<String> more() {
            return listener == null ? List.of() : read(cursor);
        }

        private void deliver(String line) {
            Consumer<DvmEvent> still = listener;
            try {
                if (still != null) {
                    still.accept(DvmEvent.fromJson(line));
                }
            } catch (RuntimeException e) {
                Problems.log("a listener failed: " + Problems.traceOf(e));
            }
        }

        @Override
        public void close() {
            listener = null;
            followers.remove(this);
        }
    }
}
