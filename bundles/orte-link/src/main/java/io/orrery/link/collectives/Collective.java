package io.orrery.link.collectives;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.headline.Headline;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One daemon's part in one allgather, around the component that steers it. What the component asks for is checked at
 * once, so that a mistake is thrown at it, and is done only after its call has returned.
 */
final class Collective implements Group {
    /** The most that all contributions to one allgather may have together. */
    private static final int MAX_MEBIBYTES = 256;

    /** What a collective does to the world. It ends with at most one of the last two. */
    interface Effects {
        void transmit(int daemon, Envelope.Gather<?> step);

        void onDone(List<Contribution> all);

        void onFailed(Problem problem);
    }

    private record Send(int daemon, Envelope.Gather<?> step) {}

    /** The steps to and from one other daemon. */
    private static final class Exchange {
        final Map<Integer, Envelope.Gather<?>> arrived = new HashMap<>();
        int sent;
        int taken;
    }

    private final Signature signature;
    private final long count;
    private final List<Integer> daemons;
    private final RoutingTree tree;
    private final Algorithm algorithm;
    private final Contribution own;
    private final int index;
    private final Effects effects;
    private final List<Runnable> releases = new ArrayList<>();
    private final Queue<Send> sends = new ArrayDeque<>();
    private final Map<Integer, Exchange> exchanges = new HashMap<>();
    private final BitSet seen = new BitSet();
    private long seenBytes;
    private Grpcomm.@Nullable Allgather state;
    private Envelope.@Nullable Gather<?> lastSent;
    private @Nullable List<Contribution> result;
    private boolean inCall;
    private boolean ended;

    Collective(
            Signature signature,
            long count,
            List<Integer> daemons,
            RoutingTree tree,
            Algorithm algorithm,
            Contribution own,
            Effects effects) {
        this.signature = signature;
        this.count = count;
        this.daemons = daemons;
        this.tree = tree;
        this.algorithm = algorithm;
        this.own = own;
        this.effects = effects;
        index = Collections.binarySearch(daemons, own.daemon());
    }

    /** Returns how many collectives of its signature came before. */
    long count() {
        return count;
    }

    /** @param release gives back the memory of this daemon's contribution */
    void start(Runnable release) {
        releases.add(release);
        take(List.of(own), () -> state = algorithm.allgather(this, own));
    }

    /**
     * A step may come twice, or ahead of its turn, when a peer link has broken and the tree has taken over.
     *
     * @param release gives back the memory of the step's contributions
     */
    void accept(int from, Envelope.Gather<?> step, Runnable release) {
        Exchange exchange = exchangeWith(from);
        if (ended || step.sequence() < exchange.taken || exchange.arrived.putIfAbsent(step.sequence(), step) != null) {
            release.run();
            return;
        }
        releases.add(release);
        while (!ended && exchange.arrived.containsKey(exchange.taken)) {
            take(requireNonNull(exchange.arrived.remove(exchange.taken++)));
        }
    }

    private Exchange exchangeWith(int daemon) {
        return exchanges.computeIfAbsent(daemon, first -> new Exchange());
    }

    private void take(Envelope.Gather<?> step) {
        take(step.contributions(), () -> {
            if (!step.algorithm().equals(algorithm.name())) {
                throw new ProblemException(
                        "the nodes disagree on how to gather",
                        "one chose " + algorithm.name() + ", and another " + step.algorithm(),
                        "install the same grpcomm components on all nodes");
            }
            requireNonNull(state).onMessage(step.round(), step.contributions());
        });
    }

    private void take(List<Contribution> contributions, Runnable call) {
        for (Contribution given : contributions) {
            seenBytes += seen.get(given.daemon()) ? 0 : given.bytes().capacity();
            seen.set(given.daemon());
        }
        inCall = true;
        try {
            requireWithinLimit(seenBytes);
            call.run();
        } catch (ProblemException e) {
            fail(e.problem());
        } finally {
            inCall = false;
        }
        carryOut();
    }

    private static void requireWithinLimit(long bytes) {
        if (bytes > (long) MAX_MEBIBYTES << 20) {
            throw new ProblemException(
                    Headline.TOO_MUCH_DATA.with("a fence"),
                    "its nodes bring at least " + bytes + " bytes, and the limit is " + MAX_MEBIBYTES + " MiB",
                    "send bulk data over the program's own connections, or have it fetched on demand with --mca orte_full_modex_cutoff 0");
        }
    }

    private void carryOut() {
        if (inCall) {
            return;
        }
        for (Send send = sends.poll(); send != null; send = sends.poll()) {
            effects.transmit(send.daemon(), send.step());
        }
        List<Contribution> all = result;
        if (all != null && end()) {
            effects.onDone(all);
        }
    }

    void fail(Problem problem) {
        if (end()) {
            effects.onFailed(problem);
        }
    }

    /** Gives back what it holds. Returns false if it had ended before. */
    boolean end() {
        boolean first = !ended;
        ended = true;
        sends.clear();
        releases.forEach(Runnable::run);
        releases.clear();
        return first;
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
        int daemon = daemons.get(to);
        int sequence = exchangeWith(daemon).sent;
        // The same step for each receiver lets their links share its encoding.
        if (lastSent == null
                || lastSent.round() != round
                || lastSent.sequence() != sequence
                || !isSame(lastSent.contributions(), contributions)) {
            long bytes = 0;
            for (Contribution given : contributions) {
                Objects.checkIndex(given.daemon(), tree.size());
                bytes += given.bytes().array().length;
            }
            requireWithinLimit(bytes);
            lastSent = new Envelope.Gather<>(
                    signature, count, algorithm.name(), round, sequence, List.copyOf(contributions));
        }
        exchangeWith(daemon).sent++;
        sends.add(new Send(daemon, lastSent));
        carryOut();
    }

    /** By identity, since equality would compare their bytes. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isSame(List<Contribution> these, List<Contribution> those) {
        Iterator<Contribution> other = those.iterator();
        return these.size() == those.size() && these.stream().allMatch(given -> given == other.next());
    }

    @Override
    public void complete(List<Contribution> all) {
        var given = new BitSet();
        var kept = new ArrayList<Contribution>(all.size());
        for (Contribution each : all) {
            given.set(
                    Objects.checkIndex(each.daemon(), tree.size()), each.bytes().hasArray());
            // Our own may have come back as a copy, which need not be kept.
            kept.add(each.daemon() == own.daemon() ? own : each);
        }
        if (kept.size() != daemons.size() || !daemons.stream().allMatch(given::get)) {
            throw new IllegalArgumentException(
                    "it completed without one contribution from each of the " + daemons.size() + " daemons");
        }
        result = kept;
        carryOut();
    }
}
