package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.base.Problem;
import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.link.collectives.Algorithm;
import io.orrery.link.collectives.Signature;
import io.orrery.link.tree.Trees;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SimulationTest {
    /** Runs collectives of one signature back to back, and checks each result as it arrives. */
    private static final class Series {
        final Simulation simulation;
        final Signature signature;
        final List<Integer> daemons;
        final List<Algorithm> algorithms;
        final BitSet completed = new BitSet();
        final Map<Integer, Problem> failed = new HashMap<>();

        int shareBytes = 8;

        Series(Simulation simulation, int job, List<Integer> daemons, int count, String... names) {
            this(
                    simulation,
                    job,
                    daemons,
                    count,
                    Stream.of(names).map(Simulation.COMPONENTS::get).toList());
        }

        Series(Simulation simulation, int job, List<Integer> daemons, int count, List<Algorithm> algorithms) {
            this.simulation = simulation;
            this.daemons = daemons;
            signature = new Signature(job, "test", new BitSet());
            this.algorithms = algorithms;
            daemons.forEach(daemon -> simulation.soon(daemon, () -> enter(daemon, count)));
        }

        void enter(int daemon, int left) {
            simulation
                    .daemons
                    .get(daemon)
                    .collectives()
                    .allgather(
                            signature,
                            daemons,
                            algorithms,
                            ByteBuffer.allocate(shareBytes)
                                    .putInt(daemon)
                                    .putInt(left)
                                    .array(),
                            all -> {
                                var origins = new BitSet();
                                all.stream()
                                        .filter(given -> given.bytes().getInt(0) == given.daemon()
                                                && given.bytes().getInt(4) == left)
                                        .forEach(given -> origins.set(given.daemon()));
                                assertThat(all.size() == daemons.size()
                                                && daemons.stream().allMatch(origins::get))
                                        .as("each contribution exactly once")
                                        .isTrue();
                                if (left > 1) {
                                    enter(daemon, left - 1);
                                } else {
                                    completed.set(daemon);
                                }
                            },
                            problem -> assertThat(failed.put(daemon, problem)).isNull());
        }
    }

    private static Simulation simulation(int size, Random random) {
        int radix = List.of(0, 2, 3, 64).get(random.nextInt(4));
        int joined = size % 2 == 0 ? random.nextInt(Math.min(size, 65)) : 0;
        int first = size - joined;
        return new Simulation(radix == 0 ? new Trees.Binomial(first) : new Trees.Radix(first, radix), joined, random);
    }

    private static List<Integer> all(int size) {
        return IntStream.range(0, size).boxed().toList();
    }

    static IntStream sizes() {
        return IntStream.concat(IntStream.rangeClosed(1, 65), IntStream.of(1000, 4096));
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void messagesAndRoundsAreThoseOfTheory(int size) {
        int log = 32 - Integer.numberOfLeadingZeros(size - 1);
        for (String name : List.of("direct", "brks", "rcd")) {
            if (name.equals("rcd") ? Integer.bitCount(size) != 1 : name.equals("brks") && size > 1000) {
                continue;
            }
            Simulation simulation = simulation(size, new Random(size));
            var series = new Series(simulation, 1, all(size), 1, name, "direct");
            simulation.run();
            assertThat(series.completed.cardinality()).as(name).isEqualTo(size);
            assertThat(simulation.holds).as(name).isZero();
            assertThat(simulation.detours).as(name).isZero();
            assertThat(simulation.messages)
                    .as(name)
                    .isEqualTo(name.equals("direct") ? 2L * (size - 1) : (long) size * log);
            assertThat(simulation.rounds).as(name).isEqualTo(name.equals("direct") ? Math.min(2, 2 * log) : log);
        }
    }

    @ParameterizedTest
    @MethodSource("sizes")
    void manyCollectivesOverSubsetsAllCompleteOrAllSurvivorsFail(int size) {
        for (boolean loseOne : List.of(false, true)) {
            var random = new Random(size);
            Simulation simulation = simulation(size, random);
            simulation.peerFaults = 10;
            var everySeries = new ArrayList<Series>();
            for (int job = 0; job < (size > 65 ? 2 : 8); job++) {
                List<Integer> daemons = all(size).stream()
                        .filter(daemon -> random.nextInt(size > 65 ? 8 : 2) == 0)
                        .toList();
                everySeries.add(new Series(
                        simulation,
                        job,
                        daemons,
                        3,
                        job % 2 == 0 ? new String[] {"direct"} : new String[] {"rcd", "brks"}));
            }
            if (loseOne) {
                int victim = random.nextInt(size);
                simulation.soon(victim, () -> simulation.kill(victim));
            }
            simulation.run();
            for (Series series : everySeries) {
                boolean harmed = series.daemons.stream().anyMatch(simulation.dead::get);
                assertThat(series.daemons)
                        .filteredOn(daemon -> !simulation.dead.get(daemon))
                        .allMatch(
                                daemon -> series.completed.get(daemon) != series.failed.containsKey(daemon),
                                "ends once")
                        .allMatch(daemon -> harmed || series.completed.get(daemon), "completes");
            }
            for (Series series : everySeries) {
                simulation.daemons.forEach(daemon -> daemon.collectives().forget(series.signature.job()));
            }
            assertThat(simulation.holds).isZero();
        }
    }

    /** Sends several steps to each other daemon, and needs each of them once and in order. */
    private record Chatter(int steps) implements Grpcomm {
        @Override
        public Offer query(Settings settings) {
            return new Offer.Accept(1);
        }

        @Override
        public boolean gathersAmong(int daemons) {
            return true;
        }

        @Override
        public boolean usesPeerLinks() {
            return true;
        }

        @Override
        public Allgather allgather(Group group, Contribution own) {
            int size = group.daemons().size();
            for (int step = 0; step < steps * size; step++) {
                group.send(step % size, step / size, List.of(own));
            }
            var heard = new HashMap<Integer, Integer>();
            var all = new ArrayList<Contribution>();
            return (round, given) -> {
                assertThat(heard.merge(given.get(0).daemon(), 1, Integer::sum)).isEqualTo(round + 1);
                if (round == steps - 1 && all.addAll(given) && all.size() == size) {
                    group.complete(all);
                }
            };
        }
    }

    @Test
    void peerLinksThatFailOrAreScarceLoseNothingAndLeaveNothing() {
        int detours = 0;
        for (int seed = 0; seed < 300; seed++) {
            var random = new Random(seed);
            int size = 2 + random.nextInt(20);
            Simulation simulation = simulation(size, random);
            simulation.peerLimit = List.of(0, 1, 3, 32).get(random.nextInt(4));
            simulation.peerFaults = List.of(0, 1, 3, 20).get(random.nextInt(4));
            List<Series> everySeries = List.of(
                    new Series(simulation, 1, all(size), 3, "rcd", "brks", "direct"),
                    new Series(simulation, 2, all(size), 3, "brks"),
                    new Series(simulation, 3, all(size), 2, List.of(Simulation.algorithm("chatter", new Chatter(3)))));

            simulation.run();

            assertThat(everySeries).as("seed %d", seed).allMatch(series -> series.completed.cardinality() == size);
            assertThat(simulation.holds).as("seed %d", seed).isZero();
            for (Series series : everySeries) {
                assertThat(simulation.listening.cardinality()).isEqualTo(size);
                simulation.daemons.forEach(daemon -> daemon.collectives().forget(series.signature.job()));
            }
            assertThat(simulation.listening.cardinality() + simulation.openPeerLinks() + simulation.addressHolds)
                    .isZero();
            detours += simulation.detours;
        }
        assertThat(detours).isPositive();
    }

    @Test
    void aLargeFenceGoesDownInPiecesAndOpensNoPort() {
        for (int seed = 0; seed < 30; seed++) {
            Simulation simulation = simulation(12, new Random(seed));
            var series = new Series(simulation, 1, all(12), 2, "direct");
            series.shareBytes = 100_000;

            simulation.run();

            assertThat(series.completed.cardinality()).isEqualTo(12);
            assertThat(simulation.messages).as("one up and four down, twice").isEqualTo(11 * (1 + 4) * 2);
            assertThat(simulation.holds + simulation.listening.cardinality()).isZero();
        }
    }

    @Test
    void xcastsFromAnywhereArriveEverywhereInOneOrder() {
        Simulation simulation = simulation(50, new Random(1));
        all(50).forEach(daemon ->
                simulation.soon(daemon, () -> simulation.daemons.get(daemon).xcast("from " + daemon)));
        simulation.run();
        assertThat(simulation.delivered.get(0)).hasSize(50).doesNotHaveDuplicates();
        assertThat(simulation.delivered.values()).hasSize(50).containsOnly(simulation.delivered.get(0));
    }

    @Test
    void aSecondCallOnAnActiveSignatureFailsAndTheFirstGoesOn() {
        Simulation simulation = simulation(2, new Random(1));
        var first = new Series(simulation, 1, all(2), 1, "direct");
        var problems = new ArrayList<Problem>();
        var same = new Signature(1, "test", new BitSet());
        simulation.dead.set(1);
        simulation.run();
        simulation
                .daemons
                .get(0)
                .collectives()
                .allgather(same, all(2), first.algorithms, new byte[0], done -> {}, problems::add);
        simulation.dead.clear(1);
        first.enter(1, 1);
        simulation.run();
        assertThat(problems).singleElement().asString().contains("overlap");
        assertThat(first.completed.cardinality()).isEqualTo(2);
    }

    @Test
    void aCallThatNoComponentAcceptsIsAnError() {
        Simulation simulation = simulation(3, new Random(1));
        var series = new Series(simulation, 1, all(3), 1, "rcd");
        simulation.run();
        assertThat(series.failed.values())
                .hasSize(3)
                .allMatch(problem -> problem.what().contains("among 3"));
    }
}
