package io.orrery.dvm.client;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.command.Invocation;
import io.orrery.dvm.protocol.ClientRequest;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.dvm.protocol.DvmFinder;
import io.orrery.dvm.protocol.Reply;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.DescriptorInput;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Limits;
import io.orrery.linux.socket.DescriptorPassing;
import io.orrery.support.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Does what {@code libexec/client.c} does, where that has not been compiled. */
public final class JavaClient {
    private static final long ANSWER_SECONDS = 30;
    private static final long RETRY_MILLIS = 10;
    private static final int NO_STATUS = -1;
    private static final int SENT_TO_QUEUE = -2;

    private final Invocation invocation;
    private final DvmAddress address;
    private final int firstSocket;
    private final int[] streams = {0, 1, 2};
    private final List<CompletableFuture<Void>> outputRelays = new ArrayList<>();
    /** Fails if the first reply takes too long. A wait in the queue has no limit. */
    private final CompletableFuture<Void> answered = new CompletableFuture<>();

    private int inputRelay = Descriptors.NONE;

    public JavaClient(Invocation invocation, DvmFinder.Found dvm) {
        this.invocation = invocation;
        address = dvm.address();
        firstSocket = dvm.socket();
    }

    /** Has the DVM run the command, and returns its status. */
    public int run() throws IOException {
        int socket = firstSocket;
        var arguments = new ArrayList<>(List.of(invocation.command()));
        arguments.addAll(invocation.arguments());
        var request = new ClientRequest(
                Limits.ofThisProcess(),
                replaceTerminals(),
                invocation.invoker().terminalSize(),
                RawText.of(invocation.directory()),
                arguments,
                invocation.environment());
        var replies = new DescriptorInput(socket);
        var toServer = new DescriptorOutput(socket);
        var unused = answered.orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS).exceptionally(late -> {
            replies.close();
            toServer.close();
            return null;
        });
        send(request, socket, toServer);
        int status = obey(request, socket, replies, toServer);
        while (status == SENT_TO_QUEUE) {
            Descriptors.close(socket);
            socket = address.joinQueue().orElseThrow(this::lost);
            status = obey(request, socket, new DescriptorInput(socket), new DescriptorOutput(socket));
        }
        if (status == NO_STATUS) {
            throw lost();
        }
        outputRelays.forEach(CompletableFuture::join);
        return status;
    }

    /** If the DVM has hung up, its reply or the lack of one says why. */
    private void send(ClientRequest request, int socket, OutputStream toServer) throws IOException {
        try {
            while (!sendStreams(socket) && !answered.isCompletedExceptionally()) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS));
            }
            toServer.write(request.encode());
        } catch (ClosedChannelException hungUp) {
            // The caller reads the reply next.
        }
    }

    /** Returns false while too many of this user's descriptors are on their way, as in a burst of clients. */
    private boolean sendStreams(int socket) throws IOException {
        try {
            DescriptorPassing.send(socket, (byte) 0, streams);
            return true;
        } catch (SystemError e) {
            return switch (e.errno()) {
                case SystemError.ETOOMANYREFS -> false;
                case SystemError.EPIPE, SystemError.ECONNRESET -> throw new ClosedChannelException();
                default -> throw e;
            };
        }
    }

    private ProblemException lost() {
        return new ProblemException(
                "the DVM '" + address.name()
                        + (answered.isCompletedExceptionally() ? "' does not answer" : "' has ended"),
                "",
                "see orrery dvm status; orrery dvm start starts another");
    }

    /** Job control does not apply to the DVM, so it gets pipes in the place of terminals. */
    private int replaceTerminals() throws SystemError {
        int terminals = 0;
        for (int fd = 1; fd <= 2; fd++) {
            if (Descriptors.isTerminal(fd)) {
                terminals |= fd == 1 ? ClientRequest.OUTPUT_IS_TERMINAL : ClientRequest.ERROR_IS_TERMINAL;
                streams[fd] = fd == 2 && invocation.err().equals(invocation.out()) ? streams[1] : relayOutput(fd);
            }
        }
        if (Descriptors.isTerminal(0)) {
            int[] pipe = Descriptors.pipe();
            streams[0] = pipe[0];
            inputRelay = pipe[1];
            terminals |= ClientRequest.INPUT_IS_TERMINAL;
        }
        return terminals;
    }

    private int relayOutput(int terminal) throws SystemError {
        int[] pipe = Descriptors.pipe();
        outputRelays.add(relay(DescriptorInput.owning(pipe[0]), new DescriptorOutput(terminal)));
        return pipe[1];
    }

    private static CompletableFuture<Void> relay(InputStream from, OutputStream to) {
        var done = new CompletableFuture<Void>();
        Workers.daemon("orrery-relay", () -> {
                    try (from;
                            to) {
                        from.transferTo(to);
                    } catch (IOException e) {
                        // One side has closed, and now the other sees that.
                    }
                    done.complete(null);
                })
                .start();
        return done;
    }

    /** Follows the DVM's replies until it hangs up. */
    private int obey(ClientRequest request, int socket, InputStream replies, OutputStream toServer) throws IOException {
        int status = NO_STATUS;
        for (byte[] reply = next(replies); reply.length == 2; reply = next(replies)) {
            answered.complete(null);
            switch (reply[0]) {
                case Reply.JOIN_QUEUE -> status = SENT_TO_QUEUE;
                case Reply.YOUR_TURN -> send(request, socket, toServer);
                case Reply.ACCEPTED -> {
                    IntStream.of(streams).filter(fd -> fd > 2).distinct().forEach(Descriptors::close);
                    invocation.invoker().onSignal(signal -> forward(signal, toServer));
                    invocation.invoker().catchSignal(Signals.QUIT);
                }
                case Reply.RELAY_INPUT -> {
                    var unused = relay(invocation.in(), DescriptorOutput.owning(inputRelay));
                }
                case Reply.CATCH_SIGNAL -> invocation.invoker().catchSignal(reply[1]);
                case Reply.SUSPEND -> invocation.invoker().suspend();
                case Reply.EXIT -> status = status == NO_STATUS ? reply[1] & 0xff : status;
                default ->
                    throw new ProblemException(
                            "the DVM '" + address.name() + "' is of another release",
                            "",
                            "use the orrery that started it");
            }
        }
        return status;
    }

    /** A DVM that hangs up with a signal unread resets the connection, which is an end like any other. */
    private static byte[] next(InputStream replies) {
        try {
            return replies.readNBytes(2);
        } catch (IOException e) {
            return new byte[0];
        }
    }

    private static void forward(int signal, OutputStream toServer) {
        try {
            toServer.write(signal);
        } catch (IOException e) {
            // The command has ended, and its status is on its way.
        }
    }
}
