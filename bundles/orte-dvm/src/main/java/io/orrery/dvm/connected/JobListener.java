package io.orrery.dvm.connected;

import io.orrery.api.JobEvent;
import io.orrery.api.Subscription;
import io.orrery.api.TimedEvent;
import io.orrery.base.Problem;
import io.orrery.dvm.remote.EventJson;
import io.orrery.dvm.remote.Peer;
import io.orrery.mca.Selector;
import io.orrery.support.SerialExecutor;
import io.orrery.support.json.JsonObject;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes a job's events to one listener, in order. The last is always {@link JobEvent.Ended}, which is made up here if the DVM cannot send it. */
final class JobListener implements Receiver, Subscription {
    private final Connection connection;
    private final Selector selector;
    private final int address;
    private final Executor thread;
    private final CompletableFuture<ConnectedJob> job = new CompletableFuture<>();
    private volatile @Nullable Consumer<TimedEvent> listener;

    private JobListener(Consumer<TimedEvent> listener, Connection connection, Selector selector) {
        this.listener = listener;
        this.connection = connection;
        this.selector = selector;
        address = connection.newAddress();
        thread = new SerialExecutor(connection.pool());
    }

    static JobListener ofTimedEvents(Consumer<TimedEvent> listener, Connection connection, Selector selector) {
        var receiver = new JobListener(listener, connection, selector);
        connection.register(receiver.address, receiver);
        return receiver;
    }

    static JobListener ofEvents(Consumer<JobEvent> listener, Connection connection, Selector selector) {
        return ofTimedEvents(timed -> listener.accept(timed.event()), connection, selector);
    }

    int address() {
        return address;
    }

    /** Names the job. A listener that was submitted with its job gets events before the job has a handle. */
    void follow(ConnectedJob accepted) {
        job.complete(accepted);
    }

    @Override
    public void onMessage(Peer.Incoming notice) {
        thread.execute(() -> {
            JsonObject json = notice.body().json();
            JobEvent event = EventJson.event(json, selector, this::warn);
            deliver(json.has("time") ? EventJson.timed(json, event) : untimed(event));
        });
    }

    /** For a listener that looks at neither the job nor the time. */
    private static TimedEvent untimed(JobEvent event) {
        return TimedEvent.of(0, Instant.EPOCH, event);
    }

    private void warn(String message) {
        var unused = job.thenAccept(known ->
                thread.execute(() -> deliver(TimedEvent.of(known.id(), Instant.now(), new JobEvent.Warning(message)))));
    }

    private void deliver(TimedEvent timed) {
        Consumer<TimedEvent> receiver = listener;
        if (timed.event() instanceof JobEvent.Ended) {
            listener = null;
            connection.unregister(address);
        }
        if (receiver != null) {
            receiver.accept(timed);
        }
    }

    @Override
    public void onDisconnected(Problem problem) {
        endHere();
    }

    /** Delivers the last event from the job's handle, since the DVM will send nothing more. */
    void endHere() {
        var unused = job.thenAccept(known -> known.whenOver(ended -> thread.execute(() -> deliver(ended))));
    }

    /** Waits for the warnings of a job that was refused: one may be what explains the refusal. */
    void onRefused() {
        connection.unregister(address);
        CompletableFuture.runAsync(() -> {}, thread).join();
    }

    @Override
    public void close() {
        listener = null;
        connection.unsubscribe(address);
    }
}
