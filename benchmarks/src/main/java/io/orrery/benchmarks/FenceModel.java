package io.orrery.benchmarks;

import static java.util.Objects.requireNonNull;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.grpcomm.brks.Bruck;
import io.orrery.grpcomm.direct.Direct;
import io.orrery.grpcomm.rcd.RecursiveDoubling;
import io.orrery.link.tree.Trees;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * {@code FenceModel ALGORITHM RADIX NODES BYTES-PER-NODE SECONDS-PER-MESSAGE SECONDS-PER-BYTE SECONDS-PER-LINK} runs a job's first two
 * allgathers through a real grpcomm component and tree, on a clock of its own. The first has no data, and opens any peer links. A daemon
 * does one thing at a time: it sends or receives a message, or makes its end of a link. Prints the seconds that each allgather takes, and
 * those for which the busiest daemon is busy in the second.
 */
public final class FenceModel {
    private static final Map<String, Grpcomm> COMPONENTS =
            Map.of("direct", new Direct(), "rcd", new RecursiveDoubling(), "brks", new Bruck());

    /** An address and its port, or what a fence without data carries. */
    private static final int FEW_BYTES = 16;

    private record Arrival(double time, long sequence, Daemon at, double seconds, Runnable action) {}

    private final RoutingTree tree;
    private final double secondsPerMessage;
    private final double secondsPerByte;
    private final double secondsPerLink;
    private final List<Integer> numbers;
    private final List<Daemon> daemons = new ArrayList<>();
    private final Queue<Arrival> arrivals = new PriorityQueue<>((a, b) ->
            a.time() == b.time() ? Long.compare(a.sequence(), b.sequence()) : Double.compare(a.time(), b.time()));
    private long sent;
    private int shareBytes;

    private FenceModel(RoutingTree tree, double secondsPerMessage, double secondsPerByte, double secondsPerLink) {
        this.tree = tree;
        this.secondsPerMessage = secondsPerMessage;
        this.secondsPerByte = secondsPerByte;
        this.secondsPerLink = secondsPerLink;
        numbers = IntStream.range(0, tree.size()).boxed().toList();
        numbers.forEach(self -> daemons.add(new Daemon(self)));
    }

    public static void main(String[] arguments) {
        var model = new FenceModel(
                new Trees.Radix(Integer.parseInt(arguments[2]), Integer.parseInt(arguments[1])),
                Double.parseDouble(arguments[4]),
                Double.parseDouble(arguments[5]),
                Double.parseDouble(arguments[6]));
        Grpcomm component = requireNonNull(COMPONENTS.get(arguments[0]));
        double addresses = component.usesPeerLinks() ? model.allgather(new Direct(), FEW_BYTES) : 0;
        double first = addresses + model.allgather(component, FEW_BYTES);
        double second = model.allgather(component, Integer.parseInt(arguments[3]));
        System.out.println(first + " " + second + " "
                + model.daemons.stream()
                        .mapToDouble(daemon -> daemon.busy)
                        .max()
                        .orElseThrow());
    }

    private double allgather(Grpcomm component, int bytes) {
        shareBytes = bytes;
        var share = ByteBuffer.allocate(bytes);
        for (Daemon daemon : daemons) {
            daemon.clock = 0;
            daemon.busy = 0;
            daemon.part = component.allgather(daemon, new Contribution(daemon.self, share));
        }
        for (Arrival next = arrivals.poll(); next != null; next = arrivals.poll()) {
            next.at().clock = Math.max(next.at().clock, next.time());
            next.at().spend(next.seconds());
            next.action().run();
        }
        if (daemons.stream().anyMatch(daemon -> daemon.part != null)) {
            throw new IllegalStateException("a daemon has not completed");
        }
        return daemons.stream().mapToDouble(daemon -> daemon.clock).max().orElseThrow();
    }

    private final class Daemon implements Group {
        final int self;
        final int parent;
        final BitSet dialled = new BitSet();
        Grpcomm.@Nullable Allgather part;
        double clock;
        double busy;

        Daemon(int self) {
            this.self = self;
            parent = tree.parentOf(self);
        }

        void spend(double seconds) {
            clock += seconds;
            busy += seconds;
        }

        /** Takes so many seconds here, and then as many there. */
        void pass(Daemon to, double seconds, Runnable there) {
            spend(seconds);
            arrivals.add(new Arrival(clock, sent++, to, seconds, there));
        }

        @Override
        public void send(int to, int round, List<Contribution> contributions) {
            Daemon other = daemons.get(to);
            boolean isPeer = to != parent && other.parent != self;
            if (isPeer && !dialled.get(to)) {
                dialled.set(to);
                pass(other, secondsPerLink, () -> other.pass(this, 0, () -> send(to, round, contributions)));
                return;
            }
            pass(other, secondsPerMessage + secondsPerByte * shareBytes * contributions.size(), () -> {
                if (isPeer) {
                    // The acknowledgement.
                    other.pass(this, secondsPerMessage, () -> {});
                }
                requireNonNull(other.part).onMessage(round, contributions);
            });
        }

        @Override
        public void complete(List<Contribution> all) {
            if (all.size() == numbers.size()) {
                part = null;
            }
        }

        @Override
        public List<Integer> daemons() {
            return numbers;
        }

        @Override
        public int index() {
            return self;
        }

        @Override
        public RoutingTree tree() {
            return tree;
        }
    }
}
