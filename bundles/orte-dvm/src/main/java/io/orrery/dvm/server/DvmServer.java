package io.orrery.dvm.server;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.output.Outcomes;
import io.orrery.command.Invocation;
import io.orrery.dvm.commands.DvmCommand;
import io.orrery.dvm.commands.Request;
import io.orrery.dvm.protocol.DvmAddress;
import io.orrery.dvm.remote.Peer;
import io.orrery.dvm.session.Session;
import io.orrery.dvm.session.SessionHost;
import io.orrery.linux.Signals;
import io.orrery.linux.SystemError;
import io.orrery.linux.loop.Conduit;
import io.orrery.linux.loop.ElasticPool;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.DescriptorBudget;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Problems;
import io.orrery.support.Workers;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs the commands of a resident DVM's clients, and the calls of connected programs. One loop serves their connections and never blocks. Commands run in a
 * pool that grows when they are stuck, and a client that waits for a job costs no thread.
 */
public final class DvmServer {
    /** How long the clients get to take their statuses when the DVM ends. */
    private static final Duration STATUS_PATIENCE = Duration.ofSeconds(2);

    private final Dvm dvm;
    private final JobLine defaults;
    private final EventLoop loop;
    private final ElasticPool pool;
    private final JobWidth.Estimator widths;
    private final Admission admission;
    private final Acceptor acceptor;
    /** The connections whose request has not come yet. */
    private final Set<ClientConnection> newcomers = ConcurrentHashMap.newKeySet();

    private final Set<Client> clients = ConcurrentHashMap.newKeySet();
    private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
    private final List<Client> stoppers = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> stopping = new CompletableFuture<>();

    /**
     * @param defaults the line of {@code dvm start}
     * @param settings the DVM's variables
     */
    public DvmServer(DvmAddress.Listeners listeners, Dvm dvm, JobLine defaults, Settings settings) throws SystemError {
        this.dvm = dvm;
        this.defaults = defaults;
        loop = new EventLoop("orrery-clients", bug -> defaults.invocation.printError(describe(bug)));
        pool = new ElasticPool("orrery-request", loop);
        widths = JobWidth.Estimator.of(dvm.nodes(), settings);
        long free = ThisProcess.descriptorLimit() - ThisProcess.openDescriptors() - DescriptorBudget.SPARE;
        admission = new Admission(free, widths.slotsOfNode(), this::resumeAccepting);
        var connections = new Connections();
        acceptor = new Acceptor(
                loop,
                listeners,
                admission,
                (socket, pid, seat, fromQueue) ->
                        start(new ClientConnection(loop, pool, socket, pid, seat, connections), fromQueue));
    }

    private void start(ClientConnection connection, boolean fromQueue) {
        newcomers.add(connection);
        var unused = connection.settled().thenRun(() -> newcomers.remove(connection));
        connection.start(fromQueue);
    }

    /** Serves until a client or a signal says to stop, and then closes the DVM. */
    public void serve(Runnable onReady) {
        defaults.invocation.invoker().onSignal(signal -> {
            if (Signals.isEnding(signal)) {
                stopping.complete(null);
            }
        });
        resumeAccepting();
        onReady.run();
        stopping.join();
        dvm.close();
        finishClients();
    }

    /** Makes {@link #serve} close the DVM and return. Safe from any thread. */
    public void endServing() {
        stopping.complete(null);
    }

    /**
     * Serves a DVM that belongs to another, and returns.
     *
     * @param onStop is told when a client says to stop, and must not block
     */
    void open(Runnable onStop) {
        var unused = stopping.thenRun(onStop);
        resumeAccepting();
    }

    /** Frees everything, for a process that outlives its DVM. */
    void close() {
        finishClients();
        clients.forEach(client -> client.finish(ExitStatus.FAILED, true));
        sessions.forEach(session -> session.peer().close("the DVM has closed"));
        loop.execute(() -> newcomers.forEach(ClientConnection::abandon));
        loop.close();
        pool.close();
    }

    /** The name is free by the time that a client hears of the end. */
    private void finishClients() {
        loop.execute(acceptor::close);
        clients.forEach(client -> client.over().complete(null));
        stoppers.forEach(client -> client.finish(0, false));
        sessions.forEach(Session::finish);
        Workers.awaitAll(
                Stream.concat(
                                clients.stream().map(Client::gone),
                                sessions.stream().map(session -> session.peer().gone()))
                        .toList(),
                STATUS_PATIENCE);
    }

    private void resumeAccepting() {
        loop.execute(() -> acceptor.resume());
    }

    private void execute(Client client) {
        Invocation line = client.invocation();
        CompletableFuture<Integer> status;
        try {
            DvmCommand command = DvmCommand.require(line.arguments());
            status = command.execute(new ClientCommand(client, command.invocation(line, line.arguments())));
        } catch (RuntimeException | Error e) {
            status = CompletableFuture.failedFuture(e);
        }
        var unused = status.exceptionallyAsync(failure -> report(failure, line), pool)
                .thenAccept(code -> client.finish(code, true));
    }

    private static int report(Throwable failure, Invocation invocation) {
        Throwable cause = Problems.unwrap(failure);
        try {
            return Outcomes.report(
                    cause instanceof RuntimeException known ? known : new IllegalStateException(cause), invocation);
        } catch (RuntimeException bug) {
            invocation.printError(describe(bug));
            return ExitStatus.FAILED;
        }
    }

    private static String describe(Throwable bug) {

        return Problems.internal(bug).render();
    }

    /** The server, as connections and programs see it. */
    private final class Connections implements ClientConnection.Server, SessionHost {
        @Override
        public void run(Client client) {
            clients.add(client);
            var unused = client.gone().thenRun(() -> clients.remove(client));
            pool.execute(() -> execute(client));
        }

        @Override
        public Peer open(Conduit program) {
            var session = new Session(loop, program, this);
            sessions.add(session);
            var unused = session.peer().gone().thenRun(() -> sessions.remove(session));
            return session.peer();
        }

        @Override
        public Dvm dvm() {
            return dvm;
        }

        @Override
        public Executor pool() {
            return pool;
        }

        @Override
        public Job submit(JobSpec spec, CompletableFuture<?> gone) {
            Admission.Claim claim = admission.claim(widths.of(spec));
            try {
                CompletableFuture.anyOf(claim.granted(), gone).join();
                if (gone.isDone()) {
                    throw new ProblemException("the job was not submitted", "its program has left", "");
                }
                Job job = dvm.submit(spec);
                var unused = job.result().thenRun(claim::release);
                return job;
            } catch (RuntimeException e) {
                claim.release();
                throw e;
            }
        }

        @Override
        public void stopDvm() {
            stopping.complete(null);
        }
    }

    /** The server, as one client's command sees it. */
    private final class ClientCommand implements Request {
        private final Client client;
        private final Invocation invocation;

        ClientCommand(Client client, Invocation invocation) {
            this.client = client;
            this.invocation = invocation;
        }

        @Override
        public Invocation invocation() {
            return invocation;
        }

        @Override
        public Dvm dvm() {
            return dvm;
        }

        @Override
        public JobLine defaults() {
            return defaults;
        }

        @Override
        public Executor pool() {
            return pool;
        }

        @Override
        public CompletableFuture<Function<JobSpec, Job>> awaitRoomFor(JobLine line) {
            Admission.Claim claim = admission.claim(widths.of(line));
            // Until there is a job, as there never is if it is refused, the claim ends with the client.
            var submitted = new AtomicBoolean();
            var unused = client.gone().thenRun(() -> {
                if (!submitted.get()) {
                    claim.release();
                }
            });
            Function<JobSpec, Job> launcher = spec -> {
                if (client.gone().isDone()) {
                    throw new ProblemException("the job was not submitted", "its client has left", "");
                }
                Job job = dvm.submit(spec);
                submitted.set(true);
                var unusedToo = job.result().thenRun(claim::release);
                return job;
            };
            return claim.granted().isDone()
                    ? CompletableFuture.completedFuture(launcher)
                    : claim.granted().thenApplyAsync(nothing -> launcher, pool);
        }

        @Override
        public CompletableFuture<?> over() {
            return client.over();
        }

        @Override
        public void relayInput() {
            client.relayInput();
        }

        @Override
        public void stopDvm() {
            stoppers.add(client);
            stopping.complete(null);
        }
    }
}
