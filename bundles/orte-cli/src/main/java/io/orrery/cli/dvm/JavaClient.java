package io.orrery.cli.dvm;

import io.orrery.base.ProblemException;
import io.orrery.base.RawText;
import io.orrery.command.Invocation;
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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Does what {@code libexec/client.c} does, where that has not been compiled. */
final class JavaClient {
    private static final long ANSWER_SECONDS = 30;

    private final Invocation invocation;
    private final DvmAddress address;
    private final int socket;
    private final int[] streams = {0, 1, 2};
    private final List<CompletableFuture<Void>> outputRelays = new ArrayList<>();
    private final CompletableFuture<Void> accepted = new CompletableFuture<>();
    private int inputRelay = Descriptors.NONE;

    JavaClient(Invocation invocation, DvmAddress address, int socket) {
        this.invocation = invocation;
        this.address = address;
        this.socket = socket;
    }

    int run() throws IOException {
        int terminals = replaceTerminals();
        var arguments = new ArrayList<>(List.of(invocation.command()));
        arguments.addAll(invocation.arguments());
        var request = new ClientRequest(
                Limits.ofThisProcess(),
                terminals,
                invocation.invoker().terminalSize(),
                RawText.of(invocation.directory()),
                arguments,
                invocation.environment());
        var replies = new DescriptorInput(socket);
        var toServer = new DescriptorOutput(socket);
        var unused = accepted.orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS).exceptionally(late -> {
            replies.close();
            toServer.close();
            return null;
        });
        DescriptorPassing.send(socket, (byte) 0, streams);
        IntStream.of(streams).filter(fd -> fd > 2).distinct().forEach(Descriptors::close);
        toServer.write(request.encode());
        int status = obey(replies, toServer);
        outputRelays.forEach(CompletableFuture::join);
        return status;
    }

    /** Job control does not apply to the DVM, so it gets pipes in the place of terminals. */
    private int replaceTerminals() throws SystemError {
        int terminals = 0;
        for (int fd = 1; fd <= 2; fd++) {
            if (Descriptors.isTerminal(fd)) {
                terminals |= fd;
                streams[fd] = fd == 2 && invocation.err().equals(invocation.out()) ? streams[1] : relayOutput(fd);
            }
        }
        if (Descriptors.isTerminal(0)) {
            int[] pipe = Descriptors.pipe();
            streams[0] = pipe[0];
            inputRelay = pipe[1];
            terminals |= 4;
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

    private int obey(InputStream replies, OutputStream toServer) throws IOException {
        int status = -1;
        // A socket that is closed with a signal unread is reset, which ends it as well.
        for (byte[] reply = next(replies); reply.length == 2; reply = next(replies)) {
            switch (reply[0]) {
                case ClientRequest.ACCEPTED -> {
                    accepted.complete(null);
                    invocation.invoker().onSignal(signal -> forward(signal, toServer));
                }
                case ClientRequest.RELAY_INPUT -> {
                    var unused = relay(invocation.in(), DescriptorOutput.owning(inputRelay));
                }
                case ClientRequest.CATCH_JOB_CONTROL -> invocation.invoker().catchJobControl();
                case ClientRequest.SUSPEND -> invocation.invoker().suspend();
                case ClientRequest.EXIT -> status = status < 0 ? reply[1] & 0xff : status;
                default ->
                    throw new ProblemException(
                            "the DVM '" + address.name() + "' is of another release",
                            "",
                            "use the orrery that started it");
            }
        }
        if (status < 0) {
            throw new ProblemException(
                    "the DVM '" + address.name()
                            + (accepted.isCompletedExceptionally() ? "' does not answer" : "' has ended"),
                    "",
                    "see orrery dvm status; orrery dvm start starts another");
        }
        return status;
    }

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
