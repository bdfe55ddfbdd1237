package io.orrery.cli.dvm;

import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.descriptor.FileIdentity;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.protocol.ExitStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** A process whose command the DVM runs: its connection, and the streams that it has lent. */
final class Client implements Invoker {
    private final EventLoop loop;
    private final Conduit conduit;
    private final ClientRequest request;
    private final int pid;
    private final InputStream in;
    private final OutputStream out;
    private final OutputStream err;
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private volatile @Nullable IntConsumer receiver;
    /** The signal that ended the command before anything would take it. */
    private int endedBy;

    /** It now owns the descriptors. */
    Client(EventLoop loop, Conduit conduit, ClientRequest request, int pid, int[] descriptors) {
        this.loop = loop;
        this.conduit = conduit;
        this.request = request;
        this.pid = pid;
        boolean merged = FileIdentity.of(descriptors[1]).isSameAs(FileIdentity.of(descriptors[2]));
        in = DescriptorInput.owning(descriptors[0]);
        out = DescriptorOutput.owning(descriptors[1]);
        err = merged ? out : DescriptorOutput.owning(descriptors[2]);
        if (merged) {
            Descriptors.close(descriptors[2]);
        }
        conduit.send(new byte[] {ClientRequest.ACCEPTED, 0});
    }

    /** Returns what names one of a process's descriptors, to another process. */
    static String pathIn(int pid, String path) {
        return path.startsWith("/dev/") || path.startsWith("/proc/self/")
                ? path.replaceFirst("^/dev/stdin$", "/dev/fd/0")
                        .replaceFirst("^/dev/stdout$", "/dev/fd/1")
                        .replaceFirst("^/dev/stderr$", "/dev/fd/2")
                        .replaceFirst("^/(dev|proc/self)/fd/", "/proc/" + pid + "/fd/")
                : path;
    }

    Invocation invocation() {
        return new Invocation(
                "",
                request.arguments(),
                request.environment(),
                RawText.resolve(Path.of("/"), request.directory()),
                in,
                out,
                err,
                (request.terminals() & 1) != 0,
                this);
    }

    /** Completes when it has been told its status, or has left. */
    CompletableFuture<Void> gone() {
        return gone;
    }

    /** Call it on the loop. */
    void deliver(int signal) {
        IntConsumer taker;
        synchronized (this) {
            taker = receiver;
            if (taker == null && endedBy == 0 && signal != Signals.TSTP && signal != Signals.CONT) {
                endedBy = signal;
            }
        }
        if (taker != null) {
            taker.accept(signal);
        } else if (signal == Signals.TSTP) {
            suspend();
        } else if (signal != Signals.CONT) {
            exit(ExitStatus.ofSignal(signal), true);
        }
        if (signal == Signals.KILL) {
            exit(ExitStatus.ofSignal(signal), true);
        }
    }

    /**
     * Gives the streams back and tells it its status.
     *
     * @param hangUp whether it may leave now. Otherwise it stays until this process has ended.
     */
    void exit(int status, boolean hangUp) {
        try (in;
                out;
                err) {
            // Whoever reads the client's output must see its end no later than the client's own.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        loop.execute(() -> {
            conduit.send(new byte[] {ClientRequest.EXIT, (byte) status});
            if (hangUp) {
                conduit.finish();
            }
            gone.complete(null);
        });
    }

    void relayInput() {
        if ((request.terminals() & 4) != 0) {
            tell(ClientRequest.RELAY_INPUT);
        }
    }

    private void tell(byte what) {
        loop.execute(() -> conduit.send(new byte[] {what, 0}));
    }

    @Override
    public void onSignal(@Nullable IntConsumer newReceiver) {
        int missed;
        synchronized (this) {
            receiver = newReceiver;
            missed = endedBy;
        }
        if (missed != 0 && newReceiver != null) {
            newReceiver.accept(Signals.KILL);
        }
    }

    @Override
    public void catchJobControl() {
        tell(ClientRequest.CATCH_JOB_CONTROL);
    }

    @Override
    public void suspend() {
        tell(ClientRequest.SUSPEND);
    }

    @Override
    public boolean errorIsTerminal() {
        return (request.terminals() & 2) != 0;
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
        return pathIn(pid, path);
    }
}
