package io.orrery.wireup.pmix;

import static java.util.Objects.requireNonNull;

import io.orrery.base.RawText;
import io.orrery.support.Frames;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import io.orrery.wireup.WireupJob;
import io.orrery.wireup.pmix.server.Control;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Carries fences, and requests for a peer's data, between libpmix servers: those of one job's nodes, and those of the
 * jobs that it connects to. Confined to the component's loop.
 */
final class RemoteData {
    private final WireupJob job;
    private final Executor loop;
    private final Consumer<Control> toServer;
    private final Map<String, Universe.OtherJob> connected = new HashMap<>();
    /** Other servers' requests, while this one seeks the data. Each payload names the job to answer, unless it is ours. */
    private final Map<Long, Control> lookUps = new HashMap<>();

    private long lastLookUp;

    /** This server's requests that have no answer yet, by token. */
    private final Map<Long, Control> fetches = new HashMap<>();

    /** By the name of their job. */
    private final Map<String, BitSet> deadRanks = new HashMap<>();

    /** The server's side holds messages until the job is registered there. */
    RemoteData(WireupJob job, Executor loop, Consumer<Control> toServer) {
        this.job = job;
        this.loop = loop;
        this.toServer = toServer;
    }

    /**
     * Completes a gathering.
     *
     * @param represented the jobs whose ranks have entered it at this server
     * @param introduce tells the server of another job
     */
    void gather(Gathering gathering, Set<String> represented, Consumer<Universe.OtherJob> introduce) {
        Control request = gathering.request();
        BitSet own = requireNonNull(gathering.ranks().get(Namespaces.of(job)));
        if (own.length() > job.map().size()) {
            refuse(request, Status.NOT_FOUND);
        } else if (gathering.ranks().size() == 1 && request.kind() != Control.Kind.GROUP) {
            job.allgather(own, gathering.data(), parts -> loop.execute(() -> complete(request, parts)));
        } else {
            var byJob = new HashMap<String, BitSet>();
            gathering.ranks().forEach((namespace, ranks) -> byJob.put(Namespaces.jobOf(namespace), ranks));
            // Nobody has left yet, so all the jobs can still be described.
            var unused = CompletableFuture.allOf(gathering.ranks().keySet().stream()
                            .filter(namespace -> request.kind() == Control.Kind.CONNECT || gathering.data().length > 0)
                            .filter(namespace -> gathering.ranks().size() > 1)
                            .map(namespace -> job.universe()
                                    .describe(Namespaces.jobOf(namespace))
                                    .thenAcceptAsync(introduce, loop))
                            .toArray(CompletableFuture<?>[]::new))
                    .thenCompose(described -> meet(gathering, byJob, represented))
                    .whenCompleteAsync(
                            (parts, failure) -> {
                                if (failure == null) {
                                    complete(request, parts);
                                } else {
                                    refuse(
                                            request,
                                            failure.getCause() instanceof TimeoutException
                                                    ? Status.TIMEOUT
                                                    : Status.UNREACHABLE);
                                }
                            },
                            loop);
        }
    }

    private CompletableFuture<List<byte[]>> meet(
            Gathering gathering, Map<String, BitSet> ranks, Set<String> represented) {
        Control request = gathering.request();
        if (request.kind() != Control.Kind.GROUP) {
            return job.universe().meet(ranks, represented, gathering.data());
        }
        CompletableFuture<List<byte[]>> all =
                job.universe().meet(Groups.tag(request), ranks, represented, Groups.contribution(request));
        return Groups.patience(request)
                .map(limit -> all.orTimeout(limit.toSeconds(), TimeUnit.SECONDS))
                .orElse(all);
    }

    private void complete(Control request, List<byte[]> parts) {
        toServer.accept(
                request.kind() == Control.Kind.GROUP
                        ? Groups.answer(request, parts)
                        : request.answer(Status.SUCCESS, parts));
    }

    /** Returns the jobs that this one has spawned or connected to. Some may have ended. */
    List<Universe.OtherJob> others() {
        return connected.values().stream()
                .filter(other -> !other.name().equals(job.name()))
                .toList();
    }

    void onIntroduced(Universe.OtherJob other) {
        connected.put(Namespaces.of(other), other);
    }

    boolean knows(String namespace) {
        return connected.containsKey(namespace);
    }

    /** A rank here wants a remote peer's data. libpmix asks once for each peer, and keeps the answer. */
    void fetch(Control request) {
        Universe.OtherJob other =
                request.namespace().equals(Namespaces.of(job)) ? null : connected.get(request.namespace());
        JobMap map = other == null ? job.map() : other.map();
        if (request.rank() < 0 || request.rank() >= map.size() || isForDeadRank(request)) {
            refuse(request, Status.NOT_FOUND);
            return;
        }
        fetches.put(request.token(), request);
        byte[] lookUp = Frames.flatten(new Control(
                        Control.Kind.LOOK_UP,
                        request.namespace(),
                        request.rank(),
                        job.node(),
                        request.token(),
                        List.of(RawText.encode(other == null ? "" : job.name())))
                .encode());
        if (other == null) {
            job.send(map.nodeOf(request.rank()), lookUp);
        } else {
            var unused = job.universe()
                    .send(other.name(), map.nodeOf(request.rank()), lookUp)
                    .exceptionallyAsync(
                            ended -> {
                                refuse(request, Status.NOT_FOUND);
                                return null;
                            },
                            loop);
        }
    }

    /** Its data may never come: it may not have committed any, or its node may be lost. */
    void onDied(String name, int rank) {
        deadRanks.computeIfAbsent(name, first -> new BitSet()).set(rank);
        fetches.values().stream()
                .filter(this::isForDeadRank)
                .toList()
                .forEach(request -> refuse(request, Status.NOT_FOUND));
    }

    private boolean isForDeadRank(Control request) {
        return isDead(Namespaces.jobOf(request.namespace()), request.rank());
    }

    boolean isDead(String name, int rank) {
        BitSet dead = deadRanks.get(name);
        return dead != null && dead.get(rank);
    }

    /** Takes another server's request or answer. */
    void onMessage(byte[] bytes) {
        Control message = decode(bytes);
        if (message.kind() == Control.Kind.LOOK_UP) {
            lookUps.put(++lastLookUp, message);
            toServer.accept(
                    new Control(message.kind(), message.namespace(), message.rank(), 0, lastLookUp, message.parts()));
        } else {
            fetches.remove(message.token());
            toServer.accept(message);
        }
    }

    private static Control decode(byte[] whole) {
        try {
            return requireNonNull(new Control.Reader().next(ByteBuffer.wrap(whole)));
        } catch (Frames.TooLongException e) {
            throw new IllegalStateException("another node sent what this one would not", e);
        }
    }

    /** The server here has found what another asked for. */
    void found(Control found) {
        Control request = requireNonNull(lookUps.remove(found.token()));
        byte[] answer =
                Frames.flatten(request.answer(found.value(), found.bytes()).encode());
        if (request.text().isEmpty()) {
            job.send(request.value(), answer);
        } else {
            var unused = job.universe().send(request.text(), request.value(), answer);
        }
    }

    private void refuse(Control request, int status) {
        fetches.remove(request.token());
        toServer.accept(request.answer(status, new byte[0]));
    }
}
