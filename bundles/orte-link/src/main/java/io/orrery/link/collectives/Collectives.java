package io.orrery.link.collectives;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One daemon's allgathers: any number at once, one for each signature. A message that comes before the local call
 * is held until then. That covers a slow daemon, a job whose launch is still on its way, and a fast peer that has
 * begun the next collective of a signature, since each is numbered.
 */
public final class Collectives {
    /** A selected component. */
    public record Algorithm(String name, Grpcomm component) {}

    private record Key(Signature signature, long count) {}

    private final int self;
    private final RoutingTree tree;
    private final BiConsumer<Integer, Envelope.Gather<?>> transmitter;
    private final Map<Signature, Tracker> active = new HashMap<>();
    private final Map<Signature, Long> begun = new HashMap<>();
    private final Map<Key, List<Envelope.Gather<?>>> early = new HashMap<>();
    private final BitSet endedJobs = new BitSet();
    private final BitSet lost = new BitSet();
    private @Nullable Problem loss;

    Collectives(int self, RoutingTree tree, BiConsumer<Integer, Envelope.Gather<?>> transmitter) {
        this.self = self;
        this.tree = tree;
        this.transmitter = transmitter;
    }

    /**
     * Contributes to an allgather. Exactly one callback runs, unless the job ends first.
     *
     * @param daemons the participants, ascending, this one among them
     * @param algorithms by descending priority, the same on all daemons
     */
    public void allgather(
            Signature signature,
            List<Integer> daemons,
            List<Algorithm> algorithms,
            byte[] bytes,
            Consumer<List<Contribution>> done,
            Consumer<Problem> failed) {
        Optional<Algorithm> algorithm = algorithms.stream()
                .filter(candidate -> candidate.component().gathersAmong(daemons.size()))
                .findFirst();
        if (active.containsKey(signature)) {
            failed.accept(new Problem(
                    "two fences over the same ranks overlap",
                    "the second began before the first had completed",
                    "wait for each fence before the next"));
        } else if (algorithm.isEmpty()) {
            failed.accept(new Problem(
                    "no grpcomm component gathers among " + daemons.size() + " daemons",
                    "those selected are "
                            + algorithms.stream().map(Algorithm::name).toList(),
                    "add direct or brks to --mca grpcomm"));
        } else if (loss != null && daemons.stream().anyMatch(lost::get)) {
            failed.accept(loss);
        } else {
            var key = new Key(signature, begun.merge(signature, 1L, Long::sum) - 1);
            var tracker = new Tracker(key, daemons, algorithm.get().name(), done, failed);
            active.put(signature, tracker);
            tracker.state =
                    algorithm.get().component().allgather(tracker, new Contribution(self, ByteBuffer.wrap(bytes)));
            Objects.requireNonNullElse(early.remove(key), List.<Envelope.Gather<?>>of())
                    .forEach(this::onMessage);
        }
    }

    void onMessage(Envelope.Gather<?> step) {
        Tracker tracker = active.get(step.signature());
        if (tracker != null && tracker.key.count() == step.count()) {
            tracker.accept(step);
        } else if (step.count() >= begun.getOrDefault(step.signature(), 0L)
                && !step.signature().involves(endedJobs::get)) {
            early.computeIfAbsent(new Key(step.signature(), step.count()), key -> new ArrayList<>())
                    .add(step);
        }
    }

    void onLost(BitSet daemons, Problem problem) {
        lost.or(daemons);
        loss = problem;
        for (Tracker tracker : List.copyOf(active.values())) {
            if (tracker.daemons.stream().anyMatch(lost::get)) {
                tracker.fail(problem);
            }
        }
    }

    /** Drops all that belongs to a job, and whatever still comes for it. */
    public void forget(int job) {
        endedJobs.set(job);
        active.keySet().removeIf(signature -> signature.involves(other -> other == job));
        begun.keySet().removeIf(signature -> signature.involves(other -> other == job));
        early.keySet().removeIf(key -> key.signature().involves(other -> other == job));
    }

    private final class Tracker implements Group {
        final Key key;
        final List<Integer> daemons;
        final int index;
        final String algorithm;
        final Consumer<List<Contribution>> done;
        final Consumer<Problem> failed;
        Grpcomm.@Nullable Allgather state;
        Envelope.@Nullable Gather<?> lastSent;

        Tracker(
                Key key,
                List<Integer> daemons,
                String algorithm,
                Consumer<List<Contribution>> done,
                Consumer<Problem> failed) {
            this.key = key;
            this.daemons = daemons;
            this.index = Collections.binarySearch(daemons, self);
            this.algorithm = algorithm;
            this.done = done;
            this.failed = failed;
        }

        void accept(Envelope.Gather<?> step) {
            if (step.algorithm().equals(algorithm)) {
                requireNonNull(state).onMessage(step.round(), step.contributions());
            } else {
                fail(new Problem(
                        "the nodes disagree on how to gather",
                        "one chose " + algorithm + ", and another " + step.algorithm(),
                        "install the same grpcomm components on all nodes"));
            }
        }

        void fail(Problem problem) {
            if (active.remove(key.signature(), this)) {
                failed.accept(problem);
            }
        }

        @Override
        public List<Integer> daemons() {
            return daemons;
        }

        @Override
        public int index() {
            return index;
        }

        @Override
        public RoutingTree tree() {
            return tree;
        }

        @Override
        public void send(int to, int round, List<Contribution> contributions) {
            // The same step for each receiver lets their links share its bytes.
            if (lastSent == null
                    || lastSent.round() != round
                    || !lastSent.contributions().equals(contributions)) {
                lastSent = new Envelope.Gather<>(
                        key.signature(), key.count(), algorithm, round, List.copyOf(contributions));
            }
            transmitter.accept(daemons.get(to), lastSent);
        }

        @Override
        public void complete(List<Contribution> all) {
            if (active.remove(key.signature(), this)) {
                done.accept(all);
            }
        }
    }
}
