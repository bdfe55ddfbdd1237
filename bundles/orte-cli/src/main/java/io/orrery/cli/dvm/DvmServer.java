package io.orrery.cli.dvm;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Dvm;
import io.orrery.base.Problem;
import io.orrery.cli.Outcomes;
import io.orrery.cli.job.JobLine;
import io.orrery.command.Invocation;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.socket.Tcp;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Workers;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Runs the commands of a resident DVM's clients. A client that waits costs no thread. */
final class DvmServer {
    private static final Duration FAREWELL = Duration.ofSeconds(2);
    private static final Duration AFTER_FAILED_ACCEPT = Duration.ofMillis(100);

    private final Tcp.Listener listener;
    private final Invocation own;
    private final EventLoop loop;
    private final ElasticPool pool;
    private final Dvm dvm;
    private final SubmitRequest submit;
    private final Set<Client> clients = ConcurrentHashMap.newKeySet();
    private final List<Client> stoppers = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> stopping = new CompletableFuture<>();

    DvmServer(Tcp.Listener listener, Dvm dvm, JobLine defaults, Invocation own) throws SystemError {
        this.listener = listener;
        this.dvm = dvm;
        this.own = own;
        submit = new SubmitRequest(dvm, defaults);
        loop = new EventLoop("orrery-clients", bug -> own.printError(describe(bug)));
        pool = new ElasticPool("orrery-request", loop);
    }

    /** Serves until a client or a signal says to stop, and then closes the DVM. */
    void serve(Runnable onReady) {
        own.invoker().onSignal(signal -> {
            if (Signals.isEnding(signal)) {
                stopping.complete(null);
            }
        });
        loop.execute(this::listen);
        onReady.run();
        stopping.join();
        dvm.close();
        stoppers.forEach(client -> client.exit(0, false));
        Workers.awaitAll(clients.stream().map(Client::gone).toList(), FAREWELL);
    }

    private void listen() {
        var watch = new EventLoop.Watch[1];
        watch[0] = loop.onReadable(listener.fd(), () -> {
            try {
                int socket = Tcp.accept(listener);
                if (socket != Descriptors.NONE) {
                    Connection.open(loop, socket, this::admit);
                }
            } catch (SystemError e) {
                // Out of descriptors: clients wait in the backlog until others have left.
                watch[0].detach();
                loop.after(AFTER_FAILED_ACCEPT, this::listen);
            }
        });
    }

    private void admit(Client client) {
        clients.add(client);
        var unused = client.gone().thenRun(() -> clients.remove(client));
        pool.execute(() -> {
            Invocation invocation = client.invocation();
            CompletableFuture<Integer> status;
            try {
                status = execute(invocation.shifted(), client);
            } catch (RuntimeException e) {
                status = CompletableFuture.failedFuture(e);
            }
            var unusedToo = status.exceptionally(failure -> report(failure, invocation))
                    .thenAccept(code -> client.exit(code, true));
        });
    }

    private CompletableFuture<Integer> execute(Invocation invocation, Client client) {
        Invocation command = DvmCommand.withFullName(invocation);
        return switch (command.command()) {
            case "submit" -> submit.execute(command, client);
            case "ps" -> new JobListing(dvm, command).execute(pool);
            case "wait" -> JobRequests.await(dvm, command, pool);
            case "kill" -> JobRequests.kill(dvm, command);
            case "dvm stop" -> stop(command, client);
            default -> {
                MachineRequests.execute(dvm, command);
                yield CompletableFuture.completedFuture(0);
            }
        };
    }

    private CompletableFuture<Integer> stop(Invocation invocation, Client client) {
        MachineRequests.STOP.parseAll(invocation, new Flags(), 0, 0);
        stoppers.add(client);
        stopping.complete(null);
        return new CompletableFuture<>();
    }

    private static int report(Throwable failure, Invocation invocation) {
        Throwable cause = failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
        try {
            return Outcomes.report(
                    cause instanceof RuntimeException known ? known : new IllegalStateException(cause), invocation);
        } catch (RuntimeException bug) {
            invocation.printError(describe(bug));
            return ExitStatus.FAILED;
        }
    }

    private static String describe(Throwable bug) {
        var trace = new StringWriter();
        bug.printStackTrace(new PrintWriter(trace));
        return new Problem("internal error in the DVM", "see the trace below", "report this as a bug").render() + trace;
    }
}
