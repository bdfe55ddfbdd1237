package io.orrery.benchmarks;

import static java.util.Objects.requireNonNull;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.grpcomm.brks.Bruck;
import io.orrery.grpcomm.direct.Direct;
import io.orrery.grpcomm.rcd.RecursiveDoubling;
import io.orrery.link.collectives.Algorithm;
import io.orrery.link.collectives.Envelope;
import io.orrery.link.collectives.Mesh;
import io.orrery.link.collectives.Signature;
import io.orrery.link.tree.Trees;
import io.orrery.mca.Lease;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * {@code FenceModel ALGORITHM RADIX|binomial NODES BYTES-PER-NODE SECONDS-PER-MESSAGE SECONDS-PER-BYTE} runs one
 * allgather through the real routing and collective classes, on a clock of its own. A daemon sends or receives one
 * message at a time. Prints the seconds that it takes, and those for which the head and the busiest other are busy.
 */
public final class FenceModel {
    private static final Map<String, Grpcomm> COMPONENTS =
            Map.of("direct", new Direct(), "rcd", new RecursiveDoubling(), "brks", new Bruck());

    private record Installed(String name, Grpcomm get) implements Lease<Grpcomm> {
        @Override
        public void onRevoked(Consumer<Problem> listener) {}

        @Override
        public void close() {}
    }

    private record Arrival(double time, long sequence, Daemon at, Envelope<String> envelope) {}

    private final byte[] share;
    private final double secondsPerMessage;
    private final double secondsPerByte;
    private final List<Daemon> daemons = new ArrayList<>();
    private final Queue<Arrival> arrivals =
            new PriorityQueue<>(Comparator.comparingDouble(Arrival::time).thenComparingLong(Arrival::sequence));
    private long sent;
    private int completed;

    private FenceModel(int bytesPerNode, double secondsPerMessage, double secondsPerByte) {
        share = new byte[bytesPerNode];
        this.secondsPerMessage = secondsPerMessage;
        this.secondsPerByte = secondsPerByte;
    }

    public static void main(String[] arguments) {
        int nodes = Integer.parseInt(arguments[2]);
        new FenceModel(
                        Integer.parseInt(arguments[3]),
                        Double.parseDouble(arguments[4]),
                        Double.parseDouble(arguments[5]))
                .run(
                        algorithm(arguments[0]),
                        arguments[1].equals("binomial")
                                ? new Trees.Binomial(nodes)
                                : new Trees.Radix(nodes, Integer.parseInt(arguments[1])));
    }

    private static Algorithm algorithm(String name) {
        return new Algorithm(
                new Installed(name, requireNonNull(COMPONENTS.get(name))), "the model", System.err::println);
    }

    private void run(Algorithm algorithm, RoutingTree tree) {
        List<Integer> all = IntStream.range(0, tree.size()).boxed().toList();
        all.forEach(self -> daemons.add(new Daemon(self, tree)));
        var signature = new Signature("model", List.of(new Signature.Name(1, Signature.Name.WILDCARD)));
        for (Daemon daemon : daemons) {
            daemon.mesh
                    .collectives()
                    .allgather(signature, all, List.of(algorithm), share, gathered -> completed++, problem -> {
                        throw new ProblemException(problem);
                    });
        }
        for (Arrival next = arrivals.poll(); next != null; next = arrivals.poll()) {
            next.at().receive(next.time(), next.envelope());
        }
        if (completed != tree.size()) {
            throw new IllegalStateException("only " + completed + " daemons completed");
        }
        System.out.println(
                daemons.stream().mapToDouble(daemon -> daemon.clock).max().orElseThrow() + " "
                        + daemons.get(Trees.HEAD).busy + " "
                        + daemons.stream()
                                .skip(1)
                                .mapToDouble(daemon -> daemon.busy)
                                .max()
                                .orElseThrow());
    }

    private final class Daemon implements Mesh.Host<String> {
        final Mesh<String> mesh;
        double clock;
        double busy;

        Daemon(int self, RoutingTree tree) {
            mesh = new Mesh<>(self, tree, List.of(algorithm("direct")), this);
        }

        void receive(double time, Envelope<String> envelope) {
            clock = Math.max(clock, time);
            spendOn(envelope);
            mesh.route(envelope);
        }

        @Override
        public void transmit(int neighbour, Envelope<String> envelope) {
            spendOn(envelope);
            arrivals.add(new Arrival(clock, sent++, daemons.get(neighbour), envelope));
        }

        private void spendOn(Envelope<String> envelope) {
            double seconds = secondsPerMessage
                    + secondsPerByte
                            * share.length
                            * ((Envelope.Gather<String>) envelope.body())
                                    .contributions()
                                    .size();
            clock += seconds;
            busy += seconds;
        }

        @Override
        public void deliver(int from, String payload) {}

        @Override
        public void onDirect(Envelope.Direct<String> message) {}

        @Override
        public Runnable hold(int job, List<Contribution> contributions) {
            return () -> {};
        }

        @Override
        public void onLossReported(int daemon, Problem problem) {}
    }
}
