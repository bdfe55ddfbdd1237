package io.orrery.head.ports;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.protocol.Order;
import io.orrery.protocol.PortRange;
import io.orrery.protocol.Report;
import io.orrery.wireup.JobMap;
import io.orrery.wireup.Universe;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorldPortsTest {
    private static final int FIRST = 11_000;

    /** Jobs on shared nodes. Messages keep their order on each link, and links take turns at random. */
    private static final class Machines {
        final Random random;

        /** For each node, who holds each port. */
        final List<Map<Integer, String>> holders = new ArrayList<>();

        final List<Queue<Runnable>> links = new ArrayList<>();
        int orders;

        Machines(int nodes, long seed) {
            random = new Random(seed);
            for (int node = 0; node < nodes; node++) {
                holders.add(new HashMap<>());
            }
        }

        void settle() {
            for (List<Queue<Runnable>> busy = busyLinks(); !busy.isEmpty(); busy = busyLinks()) {
                busy.get(random.nextInt(busy.size())).remove().run();
            }
        }

        private List<Queue<Runnable>> busyLinks() {
            return links.stream().filter(link -> !link.isEmpty()).toList();
        }
    }

    private static final class TestJob {
        final Machines machines;
        final String name;
        final WorldPorts ports;
        final List<Queue<Runnable>> links = new ArrayList<>();
        final Map<String, Order.UsePorts> outcomes = new HashMap<>();

        TestJob(Machines machines, String name, PortPool pool) {
            this.machines = machines;
            this.name = name;
            int[] nodes = IntStream.range(0, machines.holders.size()).toArray();
            var map = new JobMap(
                    IntStream.of(nodes).mapToObj(node -> "n" + node).toList(), nodes, List.of(nodes.length), 0);
            machines.holders.forEach(node -> links.add(new ArrayDeque<>()));
            machines.links.addAll(links);
            ports = new WorldPorts(new Universe.OtherJob(name, "", map), pool, order -> {
                machines.orders++;
                IntStream.of(nodes).forEach(node -> links.get(node).add(() -> obey(node, order)));
            });
        }

        void ask(String purpose, int count) {
            links.forEach(link -> link.add(() -> ports.onWanted(new Report.PortsWanted(1, purpose, count))));
        }

        private void obey(int node, Order order) {
            Map<Integer, String> holders = machines.holders.get(node);
            if (order instanceof Order.ClaimPorts claim) {
                String holder = name + claim.purpose();
                holders.values().removeIf(holder::equals);
                List<Integer> refused =
                        claim.ports().stream().filter(holders::containsKey).toList();
                claim.ports().forEach(port -> holders.putIfAbsent(port, holder));
                links.get(node).add(() -> ports.onClaimed(node, new Report.PortsClaimed(1, claim.purpose(), refused)));
            } else if (order instanceof Order.UsePorts use) {
                holders.entrySet()
                        .removeIf(held -> held.getValue().equals(name + use.purpose())
                                && !use.ports().contains(held.getKey()));
                outcomes.put(use.purpose(), use);
            }
        }

        void assertHolds(String purpose, int count) {
            assertThat(outcomes.get(purpose).failure()).isEmpty();
            assertThat(outcomes.get(purpose).ports()).hasSize(count).doesNotHaveDuplicates();
            for (int port : outcomes.get(purpose).ports()) {
                assertThat(machines.holders).allSatisfy(node -> assertThat(node).containsEntry(port, name + purpose));
            }
        }
    }

    private static PortPool poolOf(int size) {
        var range = new BitSet();
        range.set(FIRST, FIRST + size);
        return new PortPool(range, 2);
    }

    @Test
    void jobsOfSeveralLaunchersGetPortsOfTheirOwnAndGiveThemBack() {
        for (int seed = 0; seed < 300; seed++) {
            var machines = new Machines(1 + seed % 5, seed);
            for (int busy = machines.random.nextInt(60); busy > 0; busy--) {
                machines.holders
                        .get(busy % machines.holders.size())
                        .put(FIRST + machines.random.nextInt(100), "another program");
            }
            List<PortPool> pools = List.of(poolOf(100), poolOf(100), poolOf(100));
            var jobs = new ArrayList<TestJob>();
            for (int job = 0; job < 4; job++) {
                jobs.add(new TestJob(machines, "seed " + seed + " job " + job, pools.get(job % 3)));
                jobs.get(job).ask(PortRange.FOR_WIREUP, 2 + job);
                jobs.get(job).ask("store", 1);
            }
            machines.settle();
            for (int job = 0; job < jobs.size(); job++) {
                jobs.get(job).assertHolds(PortRange.FOR_WIREUP, 2 + job);
                jobs.get(job).assertHolds("store", 1);
                jobs.get(job).ports.release();
            }
            assertThat(pools).allMatch(pool -> pool.held() == 0);
        }
    }

    @Test
    void onIdleNodesTheFirstPortsAreTakenInOneRoundAndAJobThatAsksForNoneSendsNothing() {
        var machines = new Machines(3, 1);
        PortPool pool = poolOf(10);
        var job = new TestJob(machines, "a", pool);
        assertThat(new TestJob(machines, "b", pool).ports.reserved()).containsExactly(FIRST + 2, FIRST + 3);
        assertThat(machines.orders).isZero();
        job.ask(PortRange.FOR_WIREUP, 2);
        machines.settle();
        assertThat(job.outcomes.get(PortRange.FOR_WIREUP).ports()).containsExactly(FIRST, FIRST + 1);
        assertThat(machines.orders).isEqualTo(2);
    }

    @Test
    void theLastFreePortsAreFoundAndOneMoreIsAShortageThatNamesTheNode() {
        for (int count : List.of(2, 3)) {
            var machines = new Machines(2, count);
            IntStream.range(0, 1000)
                    .filter(port -> port != 400 && port != 999)
                    .forEach(port -> machines.holders.get(1).put(FIRST + port, "x"));
            PortPool pool = poolOf(1000);
            var job = new TestJob(machines, "a", pool);
            job.ask(PortRange.FOR_WIREUP, count);
            machines.settle();
            Order.UsePorts outcome = job.outcomes.get(PortRange.FOR_WIREUP);
            if (count == 2) {
                assertThat(outcome.ports()).containsExactly(FIRST + 400, FIRST + 999);
            } else {
                assertThat(outcome.failure().orElseThrow().render())
                        .contains("needs 3 of 11000-11999", "can have 2", "n1", "widen");
                assertThat(machines.holders.get(0)).isEmpty();
                assertThat(pool.held()).isEqualTo(2);
            }
        }
    }
}
