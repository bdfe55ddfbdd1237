package io.orrery.rank.impl;

import io.orrery.base.ProblemException;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Identity;
import io.orrery.pmix.Scope;
import io.orrery.rank.Rank;
import io.orrery.support.Workers;
import io.orrery.topo.Locality;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** One user's view of the membership. It checks what is asked, so that every component refuses alike. */
final class Handle implements Rank {
    private final Membership membership;
    private final Runnable leave;
    private final AtomicBoolean closed = new AtomicBoolean();

    Handle(Membership membership, Runnable leave) {
        this.membership = membership;
        this.leave = leave;
    }

    @Override
    public Identity identity() {
        return membership.session().connection.identity();
    }

    @Override
    public String component() {
        return membership.session().caller.component();
    }

    @Override
    public boolean can(Connection.Ability ability) {
        return membership.session().connection.abilities().contains(ability);
    }

    @Override
    public Optional<String> attribute(String name) {
        Identity identity = identity();
        Object value = switch (name) {
            case "pmix.jobid" -> identity.job();
            case "pmix.rank" -> identity.rank();
            case "pmix.appnum" -> identity.program();
            case "pmix.univ.size" -> identity.universeSize();
            case "pmix.job.size" -> identity.size();
            case "pmix.local.size" -> identity.localRanks().size();
            case "pmix.lrank", "pmix.nrank" -> identity.localRank();
            case "pmix.lldr" -> identity.localRanks().get(0);
            case "pmix.lpeers" ->
                identity.localRanks().stream().map(String::valueOf).collect(Collectors.joining(","));
            default -> identity.attributes().get(name);
        };
        return Optional.ofNullable(value).map(String::valueOf);
    }

    @Override
    public void put(Scope scope, String key, byte[] value) {
        requireOpen();
        if (key.isEmpty() || key.length() > MAX_KEY_LENGTH) {
            throw new IllegalArgumentException("a key has 1 to " + MAX_KEY_LENGTH + " characters, not " + key.length());
        }
        if (scope != Scope.INTERNAL) {
            require(Connection.Ability.DATA, "send data to other ranks");
        }
        membership.session().fences.put(scope, key, value);
    }

    @Override
    public void fence() {
        Caller.await(fenceAsync());
    }

    @Override
    public void fence(Set<Integer> ranks) {
        Caller.await(fenceAsync(ranks));
    }

    @Override
    public CompletableFuture<Void> fenceAsync() {
        requireOpen();
        return forUser(membership.session().fences.start(new BitSet()));
    }

    @Override
    public CompletableFuture<Void> fenceAsync(Set<Integer> ranks) {
        var members = new BitSet();
        ranks.forEach(member -> members.set(Objects.checkIndex(member, size())));
        if (!members.get(rank())) {
            throw new IllegalArgumentException("rank " + rank() + " is not one of " + ranks);
        }
        if (ranks.size() == size()) {
            return fenceAsync();
        }
        require(Connection.Ability.OPEN_FENCES, "fence among some ranks only");
        return forUser(membership.session().fences.start(members));
    }

    /** What a user chains to it may call us again, so it must not run on a thread that the connection needs. */
    private static CompletableFuture<Void> forUser(CompletableFuture<Void> fence) {
        return fence.whenCompleteAsync(
                (nothing, error) -> {},
                task -> Workers.daemon("orrery-fence", task).start());
    }

    @Override
    public Optional<byte[]> get(int peer, String key) {
        requireOpen();
        if (Objects.checkIndex(peer, size()) != rank()) {
            require(Connection.Ability.DATA, "get data from other ranks");
        }
        return (peer == rank()
                        ? membership.session().fences.own(key)
                        : membership.session().peers.get(peer, key))
                .map(value -> {
                    byte[] copy = new byte[value.capacity()];
                    value.get(0, copy);
                    return copy;
                });
    }

    @Override
    public void send(String key, byte[] value, boolean synchronous) {
        put(Scope.GLOBAL, key, value);
        membership.session().synchronousExchange.compareAndSet(false, synchronous);
    }

    @Override
    public void exchange() {
        CompletableFuture<Void> fence = fenceAsync();
        if (membership.session().synchronousExchange.getAndSet(false) || !can(Connection.Ability.OPEN_FENCES)) {
            Caller.await(fence);
        }
    }

    @Override
    public Locality locality(int peer) {
        requireOpen();
        return membership.session().peers.locality(peer);
    }

    @Override
    public void publish(String service, String port) {
        requireNameService(service, port);
        membership.session().caller.run(() -> membership.session().connection.publish(service, port));
    }

    @Override
    public Optional<String> lookup(String service) {
        requireNameService(service);
        return membership
                .session()
                .caller
                .call(() -> membership.session().connection.lookup(service));
    }

    @Override
    public void unpublish(String service) {
        requireNameService(service);
        membership.session().caller.run(() -> membership.session().connection.unpublish(service));
    }

    @Override
    public void reselect(Map<String, String> parameters) {
        require(Connection.Ability.DATA, "agree on another component");
        membership.reselect(parameters);
    }

    /** It does not queue, since the connection's thread may be in a fence that will never end. */
    @Override
    public void abort(int status, String message) {
        requireOpen();
        membership.session().connection.abort(status, message);
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            leave.run();
        }
    }

    private void requireNameService(String... words) {
        require(Connection.Ability.NAME_SERVICE, "publish and look up names");
        for (String word : words) {
            if (word.length() > MAX_KEY_LENGTH || !word.matches("[!-~&&[^=;]]+")) {
                throw new IllegalArgumentException("'" + word + "' is not 1 to " + MAX_KEY_LENGTH
                        + " printable characters without spaces, = and ;");
            }
        }
    }

    private void require(Connection.Ability ability, String action) {
        requireOpen();
        if (!can(ability)) {
            throw new ProblemException(
                    "cannot " + action,
                    "the pmix component " + component() + " does not support it",
                    "start the job with orrery run");
        }
    }

    private void requireOpen() {
        if (closed.get()) {
            throw new IllegalStateException("the rank is closed");
        }
    }
}
