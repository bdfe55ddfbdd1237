package io.orrery.link.collectives;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.headline.Headline;
import io.orrery.link.tree.Trees;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One daemon's allgathers: any number at once, one for each signature. A message that comes before the local call
 * is held until then. That covers a slow daemon, a job whose launch is still on its way, and a fast peer that has
 * begun the next collective of a signature, since each is numbered.
 *
 * <p>Before a signature's first allgather over {@link PeerLinks}, its daemons gather their addresses along the tree.
 */
public final class Collectives {
    /** Counts the contributions that the collectives keep. */
    public interface Memory {
        /**
         * Returns what gives them back.
         *
         * @throws ProblemException naming the limit, if the daemon cannot hold them
         */
        Runnable hold(int job, List<Contribution> contributions);
    }

    /** It has its own equals and hashCode for the reason that {@link Signature} has. */
    private record Key(Signature signature, long count) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key that && count == that.count && signature.equals(that.signature);
        }

        @Override
        public int hashCode() {
            return 31 * signature.hashCode() + Long.hashCode(count);
        }
    }

    private record HeldStep(int from, Envelope.Gather<?> step, Runnable release) {}

    /** An allgather that has been asked for. */
    private record Call(
            Signature signature,
            List<Integer> daemons,
            Algorithm algorithm,
            ByteBuffer bytes,
            Consumer<List<Contribution>> done,
            Consumer<Problem> failed) {}

    private final int self;
    private final RoutingTree firstTree;
    private final Memory memory;
    private final BiConsumer<Integer, Envelope.Gather<?>> byTree;
    private final PeerLinks peers;
    private final Map<Signature, Collective> active = new HashMap<>();
    private final Map<Signature, Long> begun = new HashMap<>();
    private final Map<Key, List<HeldStep>> early = new HashMap<>();
    private final BitSet endedJobs = new BitSet();
    private final BitSet lost = new BitSet();
    private @Nullable Problem loss;

    Collectives(
            int self,
            RoutingTree firstTree,
            Memory memory,
            BiConsumer<Integer, Envelope.Gather<?>> byTree,
            PeerLinks peers) {
        this.self = self;
        this.firstTree = firstTree;
        this.memory = memory;
        this.byTree = byTree;
        this.peers = peers;
    }

    /**
     * Contributes to an allgather. Exactly one callback runs, unless the job ends first.
     *
     * @param daemons the participants, ascending, this one among them
     * @param algorithms by descending priority, the same on all daemons
     * @param done gets each participant's contribution, in any order
     */
    public void allgather(
            Signature signature,
            List<Integer> daemons,
            List<Algorithm> algorithms,
            byte[] bytes,
            Consumer<List<Contribution>> done,
            Consumer<Problem> failed) {
        Call call;
        boolean overPeerLinks;
        Algorithm forAddresses = null;
        try {
            requirePossible(signature, daemons);
            call = new Call(
                    signature, daemons, choose(algorithms, daemons.size()), ByteBuffer.wrap(bytes), done, failed);
            overPeerLinks = daemons.size() > 1 && call.algorithm().usesPeerLinks();
            if (overPeerLinks && !peers.knowsAddressesOf(signature)) {
                forAddresses = algorithms.stream()
                        .filter(other -> !other.usesPeerLinks() && other.gathersAmong(daemons.size()))
                        .findFirst()
                        .orElse(call.algorithm());
            }
        } catch (ProblemException e) {
            failed.accept(e.problem());
            return;
        }
        if (forAddresses == null) {
            begin(call, overPeerLinks);
            return;
        }
        Consumer<List<Contribution>> then = addresses -> {
            try {
                peers.learn(signature, addresses);
            } catch (ProblemException e) {
                failed.accept(e.problem());
                return;
            }
            begin(call, true);
        };
        begin(
                new Call(
                        signature.ofAddresses(),
                        daemons,
                        forAddresses,
                        ByteBuffer.wrap(peers.listen(signature.job())),
                        then,
                        failed),
                false);
    }

    private void begin(Call call, boolean overPeerLinks) {
        Signature signature = call.signature();
        List<Integer> daemons = call.daemons();
        var own = new Contribution(self, call.bytes());
        Runnable release;
        try {
            release = memory.hold(signature.job(), List.of(own));
        } catch (ProblemException e) {
            call.failed().accept(e.problem());
            return;
        }
        long count = begun.merge(signature, 1L, Long::sum) - 1;
        // Only the participants decide the tree, so all see the same one, whoever joins or leaves meanwhile.
        RoutingTree tree = Trees.reaching(firstTree, daemons.get(daemons.size() - 1));
        var collective =
                new Collective(signature, count, daemons, tree, call.algorithm(), own, new Collective.Effects() {
                    @Override
                    public void transmit(int daemon, Envelope.Gather<?> step) {
                        if (overPeerLinks && daemon != self && Trees.nextHop(tree, self, daemon) != daemon) {
                            peers.send(daemon, step);
                        } else {
                            byTree.accept(daemon, step);
                        }
                    }

                    @Override
                    public void onDone(List<Contribution> all) {
                        active.remove(signature);
                        call.done().accept(all);
                    }

                    @Override
                    public void onFailed(Problem problem) {
                        active.remove(signature);
                        call.failed().accept(problem);
                    }
                });
        active.put(signature, collective);
        collective.start(release);
        for (HeldStep held : Objects.requireNonNullElse(early.remove(new Key(signature, count)), List.<HeldStep>of())) {
            collective.accept(held.from(), held.step(), held.release());
        }
    }

    private void requirePossible(Signature signature, List<Integer> daemons) {
        if (active.containsKey(signature) || active.containsKey(signature.ofAddresses())) {
            throw new ProblemException(
                    Headline.FENCES_OVERLAP.text(),
                    "the second began before the first had completed",
                    "wait for each fence before the next");
        }
        if (loss != null && daemons.stream().anyMatch(lost::get)) {
            throw new ProblemException(loss);
        }
    }

    private static Algorithm choose(List<Algorithm> algorithms, int daemons) {
        for (Algorithm algorithm : algorithms) {
            if (algorithm.gathersAmong(daemons)) {
                return algorithm;
            }
        }
        throw new ProblemException(
                "no grpcomm component gathers among " + daemons + " daemons",
                "those selected are " + algorithms.stream().map(Algorithm::name).toList(),
                "add direct or brks to --mca grpcomm");
    }

    /** @throws ProblemException if the daemon cannot hold it */
    void onMessage(int from, Envelope.Gather<?> step) {
        Signature signature = step.signature();
        Collective collective = active.get(signature);
        if (collective != null && collective.count() == step.count()) {
            collective.accept(from, step, memory.hold(signature.job(), step.contributions()));
        } else if (step.count() >= begun.getOrDefault(signature, 0L) && !endedJobs.get(signature.job())) {
            var held = new HeldStep(from, step, memory.hold(signature.job(), step.contributions()));
            early.computeIfAbsent(new Key(signature, step.count()), key -> new ArrayList<>())
                    .add(held);
        }
    }

    void onLost(BitSet daemons, Problem problem) {
        lost.or(daemons);
        loss = problem;
        for (Collective collective : List.copyOf(active.values())) {
            if (collective.daemons().stream().anyMatch(lost::get)) {
                collective.fail(problem);
            }
        }
    }

    /** Drops all that belongs to a job, and whatever still comes for it. */
    public void forget(int job) {
        endedJobs.set(job);
        Predicate<Signature> ofJob = signature -> signature.job() == job;
        for (Signature signature : active.keySet().stream().filter(ofJob).toList()) {
            requireNonNull(active.remove(signature)).end();
        }
        begun.keySet().removeIf(ofJob);
        peers.forget(job);
        for (Key key : early.keySet().stream()
                .filter(each -> ofJob.test(each.signature()))
                .toList()) {
            requireNonNull(early.remove(key)).forEach(held -> held.release().run());
        }
    }
}
