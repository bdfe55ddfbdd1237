package io.orrery.wireup.pmix;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.linux.SystemError;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Reasons;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Universe;
import io.orrery.wireup.Wait;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One job's PMIx clients. But for the methods of a session, it is confined to the component's loop. */
final class PmixSession implements Wireup.Session {
    /** How many connections beyond one for each rank may be open without having named the namespace. */
    private static final int SPARE_CONNECTIONS = 8;

    private final WireupJob job;
    private final Servers servers;
    private final Entrance entrance;
    private final ClientEnvironment clientEnvironment;
    final RemoteData remote;
    final DeadRanks dead;
    private final SpawnPartners partners;
    private final List<Control> untilRegistered = new ArrayList<>();
    private final Set<Relay> strangers = new LinkedHashSet<>();
    private final Names names;
    private final Set<Relay> clients = ConcurrentHashMap.newKeySet();

    private @Nullable ServerProcess server;
    private int serverPort;

    /** A related job may have had this one registered, though none of its ranks has connected. */
    private volatile boolean wantedByOthers;

    PmixSession(WireupJob job, Servers servers) throws SystemError {
        this.job = job;
        this.servers = servers;
        entrance = servers.entrance();
        clientEnvironment = new ClientEnvironment(job, entrance.port());
        remote = new RemoteData(job, this::later, this::answer);
        names = new Names(job.universe());

        dead = new DeadRanks(job, clients, this::answer);
        partners = new SpawnPartners(job, this::later, remote);
        entrance.serve(this);
        servers.sessions.put(namespace(), this);
    }

    WireupJob job() {
        return job;
    }

    /** Runs a task now. The loop serves all jobs, and whatever the task throws fails this one alone. */
    void guard(Runnable task) {
        try {
            task.run();
        } catch (Throwable thrown) {
            // Thrown again on the node's thread, it is named and logged as any component's failure is.
            job.after(Duration.ZERO, () -> {
                throw thrown;
            });
        }
    }

    /** Runs a task on the component's loop, behind the guard. Safe from any thread. */
    private void later(Runnable task) {
        servers.loop.execute(() -> guard(task));
    }

    String namespace() {
        return Namespaces.of(job);
    }

    @Override
    public void prepare(RankSetup rank) {
        clientEnvironment.apply(rank);
    }

    void onConnected(int fd) {
        strangers.add(new Relay(servers.loop, fd, this));
        if (strangers.size() > job.map().localSize(job.node()) + SPARE_CONNECTIONS) {
            Relay oldest = strangers.iterator().next();
            oldest.close();
            strangers.remove(oldest);
        }
    }

    void onGreeted(Relay relay) {
        strangers.remove(relay);
        clients.add(relay);
        try {
            if (serverPort != 0) {
                relay.connect(serverPort);
            } else if (job.parent().isEmpty()) {
                register(relay.version(), null);
            } else if (server == null && clients.size() == 1) {
                // The server must know the parent before a rank can ask about it, or name it in a group.
                var unused = job.universe()
                        .describe(job.parent().get().name())
                        .whenComplete((parent, ended) -> later(() -> register(relay.version(), parent)));
            }
        } catch (IOException e) {
            giveUp(e);
        }
    }

    /** Tells a server of the job, unless one knows it or it has ended. */
    private void register(int clientVersion, Universe.@Nullable OtherJob parent) {
        if (server != null || !servers.sessions.containsKey(namespace())) {
            return;
        }
        try {
            ServerProcess process = servers.serverFor(job, clientVersion);
            if (parent != null) {
                learnOf(parent, process);
            }
            registerWith(process);
        } catch (IOException | ProblemException e) {
            giveUp(e);
        }
    }

    private void registerWith(ServerProcess process) {
        // The ranks have been told of it, and use it only after they have joined.
        job.sharedMemoryDirectory();
        server = process;
        process.register(this, Registration.of(job));
        untilRegistered.forEach(this::answer);
        untilRegistered.clear();
    }

    /** The spawner may ask for the child's keys as soon as it is answered. */
    private void onSpawned(Universe.OtherJob child) {
        later(() -> learnOf(child, requireNonNull(server)));
    }

    /** A job that has ranks here is registered with them, even if none has connected yet. */
    private void learnOf(Universe.OtherJob other, ServerProcess process) {
        PmixSession here = servers.sessions.computeIfPresent(Namespaces.of(other), (namespace, open) -> {
            open.wantedByOthers = true;
            return open;
        });
        if (here != null && here.server == null) {
            here.guard(() -> here.registerWith(process));
        }
        process.introduce(other, this);
    }

    void onClosed(Relay relay) {
        strangers.remove(relay);
        clients.remove(relay);
        dead.onClosed(relay.rank());
    }

    void onControl(Control message) {
        switch (message.kind()) {
            case REGISTERED -> onRegistered(message.value());
            case REFUSED ->
                job.fail(new Problem(
                        Headline.PMIX_REFUSED.with(ThisProcess.hostName()),
                        message.text(),
                        "try another libpmix with --mca " + ServerCommand.LIBRARY + " PATH"));
            case TOO_LARGE -> job.fail(ServerProcess.tooLarge(message.token()));
            case CONNECTED -> {
                dead.setJoined(message.rank(), true);
                job.joined(message.rank());
            }
            case FINALIZED -> {
                dead.setJoined(message.rank(), false);
                job.finalized(message.rank());
                answer(message.answer(0, new byte[0]));
            }
            case ABORT -> {
                job.abort(message.rank(), message.value(), message.text().equals("N/A") ? "" : message.text());
                answer(message.answer(0, new byte[0]));
            }
            case PUBLISH -> answer(names.publish(message));
            case SEEK -> answer(partners.onLookup(message, names.seek(message)));
            case UNPUBLISH -> answer(names.unpublish(message));
            case SPAWN -> answer(partners.onSpawn(message, Spawns.spawn(job, message, this::onSpawned)));
            case LOG -> answer(Logs.show(job, message));
            case NOTIFY -> Events.forward(job, remote.others(), message);
            case JOB_CONTROL -> answer(JobControl.obey(job, remote::knows, message));
            case FETCH -> remote.fetch(message);
            case FOUND -> remote.found(message);
            default -> throw new IllegalStateException("the server sent " + message.kind());
        }
    }

    private void answer(CompletableFuture<Control> reply) {
        var unused = reply.whenComplete((message, failure) -> later(() -> answer(reply.join())));
    }

    /** Another node may ask for a rank's data before any rank here has connected. */
    private void answer(Control message) {
        ServerProcess process = server;
        if (process == null) {
            untilRegistered.add(message);
        } else {
            guard(() -> process.send(message, job));
        }
    }

    @Override
    public void died(String name, int rank, int code, int signal) {
        later(() -> {
            dead.onDied(name, rank, signal);
            remote.onDied(name, rank);
            partners.onDied();
        });
    }

    @Override
    public void onMessage(int node, byte[] message) {
        // It counts while it waits for the loop.
        job.holdMemory(message.length);
        later(() -> {
            job.releaseMemory(message.length);
            remote.onMessage(message);
        });
    }

    @Override
    public List<Wait> waits() {
        var arrivals = new HashMap<CallTracker.Call, BitSet>();
        for (Relay client : clients) {
            if (client.rank() >= 0 && client.rank() < job.map().size()) {
                client.calls
                        .unanswered()
                        .forEach(call -> arrivals.computeIfAbsent(call, first -> new BitSet())
                                .set(client.rank()));
            }
        }
        var waits = new ArrayList<Wait>();
        arrivals.forEach((call, ranks) -> waits.add(
                call.overWholeJob()
                        ? Wait.forAll(call.name(), job.map(), ranks)
                        : new Wait(call.name(), new BitSet(), ranks)));
        return waits;
    }

    private void onRegistered(int port) {
        serverPort = port;
        try {
            for (Relay relay : List.copyOf(clients)) {
                relay.connect(port);
            }
        } catch (SystemError e) {
            giveUp(e);
        }
    }

    void giveUp(Exception error) {
        entrance.close();
        job.fail(new Problem(
                Headline.CANNOT_SERVE_PMIX.with(ThisProcess.hostName()),
                Reasons.of(error),
                error instanceof SystemError system ? system.remedy() : ""));
    }

    @Override
    public void close() {

        servers.sessions.remove(namespace());
        if (entrance.release()) {
            entrance.close();
        } else {
            servers.keep(entrance);
            if (!wantedByOthers) {
                return;
            }
        }
        servers.loop.execute(() -> {
            for (Set<Relay> relays : List.of(strangers, clients)) {
                for (Relay relay : relays) {
                    relay.close();
                }
            }
            if (server != null) {
                server.deregister(namespace());
            }
        });
    }
}
