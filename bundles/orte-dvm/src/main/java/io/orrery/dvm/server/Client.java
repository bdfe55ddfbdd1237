package io.orrery.dvm.server;

import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.dvm.protocol.ClientPaths;
import io.orrery.dvm.protocol.ClientRequest;
import io.orrery.dvm.protocol.Reply;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.descriptor.FileIdentity;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.protocol.ExitStatus;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A process whose command the DVM runs: its connection, and the streams that it has lent. Those may be files on a dead
 * mount, so only the pool looks at them or closes them.
 */
final class Client implements Invoker {
    /** How long a client that must leave is kept waiting for its streams to be closed. */
    static final Duration CLOSING_PATIENCE = Duration.ofSeconds(1);

    private static final int NO_STATUS = -1;

    private final EventLoop loop;
    private final Executor pool;
    private final Conduit conduit;
    private final ClientRequest request;
    private final int pid;
    private final int[] descriptors;
    private final DescriptorInput in;
    private final DescriptorOutput out;
    private final DescriptorOutput err;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private final CompletableFuture<Void> over = gone.copy();
    private final AtomicInteger status = new AtomicInteger(NO_STATUS);
    /** Each job names a dozen, and a write for each would wake the client as often. */
    private final ByteArrayOutputStream signalsToCatch = new ByteArrayOutputStream();

    private @Nullable IntConsumer receiver;
    /** It was made to leave before its command had ended. */
    private boolean abandoned;

    /** Its command is all that this process runs, and the process ends if the command is abandoned. */
    private boolean ownsProcess;

    private boolean toldToEnd;

    /** It now owns the descriptors. */
    Client(EventLoop loop, Executor pool, Conduit conduit, ClientRequest request, int pid, int[] descriptors) {
        this.loop = loop;
        this.pool = pool;
        this.conduit = conduit;
        this.request = request;
        this.pid = pid;
        this.descriptors = descriptors;
        in = DescriptorInput.owning(descriptors[0]);
        out = DescriptorOutput.owning(descriptors[1]);
        err = DescriptorOutput.owning(descriptors[2]);
    }

    /** Call it once. It may block. */
    Invocation invocation() {
        boolean merged = FileIdentity.of(descriptors[1]).isSameAs(FileIdentity.of(descriptors[2]));
        if (merged) {
            err.close();
        }
        return new Invocation(
                "",
                request.arguments(),
                request.environment(),
                RawText.resolve(Path.of("/"), request.directory()),
                in,
                out,
                merged ? out : err,
                request.has(ClientRequest.OUTPUT_IS_TERMINAL),
                this);
    }

    /** Completes on the loop, when it has been told its status or has left. */
    CompletableFuture<Void> gone() {
        return gone;
    }

    /** Completes when it has gone, unless the server completes it sooner. */
    CompletableFuture<Void> over() {
        return over;
    }

    /** Passes a signal to the command. If that takes none, the signal does what it does to any process. */
    void deliver(int signal) {
        IntConsumer taker;
        synchronized (this) {
            taker = receiver;
            toldToEnd |= Signals.isEnding(signal);
        }
        if (taker != null && signal != Signals.KILL) {
            taker.accept(signal);
        } else if (signal == Signals.TSTP) {
            suspend();
        } else if (!Signals.isHarmless(signal)) {
            exit(ExitStatus.ofSignal(signal));
        }
    }

    @Override
    public void exit(int status) {
        IntConsumer taker;
        synchronized (this) {
            abandoned = true;
            taker = ownsProcess ? null : receiver;
        }
        // The status goes first: the job's own would be that of SIGKILL.
        finish(status, true);
        if (taker != null) {
            taker.accept(Signals.KILL);
        }
        loop.execute(() -> loop.after(CLOSING_PATIENCE, () -> sendStatus(true)));
    }

    /**
     * Closes the streams, and then tells it its status: whoever reads its output sees the end no later than its exit.
     * The first status stands.
     *
     * @param hangUp whether it may leave now. Otherwise it stays until this process has ended.
     */
    void finish(int newStatus, boolean hangUp) {
        status.compareAndSet(NO_STATUS, newStatus);
        pool.execute(() -> {
            closeStreams();
            loop.execute(() -> sendStatus(hangUp));
        });
    }

    private void sendStatus(boolean hangUp) {
        conduit.send(Reply.exit(status.get()));
        if (hangUp) {
            conduit.finish();
        }
        gone.complete(null);
    }

    /** Makes its standard error this process's, where daemons log. Call it before {@link #invocation}. */
    synchronized void takeOverProcess() {
        ownsProcess = true;
        Descriptors.replace(2, descriptors[2]);
    }

    synchronized boolean hasBeenToldToEnd() {
        return toldToEnd;
    }

    /** Returns whether it was made to leave while its command had the process. */
    synchronized boolean hasAbandonedProcess() {
        return abandoned && ownsProcess;
    }

    /** Call it when its command has ended. Returns false if it has {@linkplain #hasAbandonedProcess abandoned} that. */
    synchronized boolean releaseProcess() {
        receiver = null;
        ownsProcess = abandoned;
        return !abandoned;
    }

    /** Closes the streams, and tells it to run its command itself. */
    void sendAway() {
        closeStreams();
        loop.execute(() -> {
            conduit.send(Reply.of(Reply.RUN_COLD));
            conduit.finish();
            gone.complete(null);
        });
    }

    private void closeStreams() {
        in.close();
        out.close();
        err.close();
    }

    void relayInput() {
        if (request.has(ClientRequest.INPUT_IS_TERMINAL)) {
            tell(Reply.RELAY_INPUT);
        }
    }

    private void tell(byte what) {
        loop.execute(() -> conduit.send(Reply.of(what)));
    }

    @Override
    public void onSignal(@Nullable IntConsumer newReceiver) {
        boolean tooLate;
        synchronized (this) {
            receiver = newReceiver;
            tooLate = abandoned;
        }
        if (tooLate && newReceiver != null) {
            newReceiver.accept(Signals.KILL);
        }
    }

    @Override
    public void catchSignal(int signal) {
        synchronized (signalsToCatch) {
            if (signalsToCatch.size() == 0) {
                loop.execute(this::sendSignalsToCatch);
            }
            signalsToCatch.writeBytes(Reply.catchSignal(signal));
        }
    }

    private void sendSignalsToCatch() {
        byte[] replies;
        synchronized (signalsToCatch) {
            replies = signalsToCatch.toByteArray();
            signalsToCatch.reset();
        }
        conduit.send(replies);
    }

    @Override
    public int pid() {
        return pid;
    }

    @Override
    public void suspend() {
        tell(Reply.SUSPEND);
    }

    @Override
    public boolean errorIsTerminal() {
        return request.has(ClientRequest.ERROR_IS_TERMINAL);
    }

    @Override
    public Limits limits() {
        return request.limits();
    }

    @Override
    public int terminalSize() {
        return request.terminalSize();
    }

    @Override
    public String localPath(String path) {
        return ClientPaths.of(pid, path);
    }
}
