package io.orrery.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Plan;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.policy.Policy;
import io.orrery.ras.Allocation;
import io.orrery.testing.TestSettings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory as a resource, on nodes n0, n1 and so on. */
class MemoryTest {
    private static final long GIB = 1L << 30;
    private static final Topology MACHINE = new Topology(
            Map.of(Level.HWTHREAD, List.of(CpuSet.parse("0"), CpuSet.parse("1"))), List.of(), CpuSet.parse("0-1"));

    private static Cluster cluster(int[] slots, int... gibibytes) {
        var slotsByName = new LinkedHashMap<String, Integer>();
        IntStream.range(0, slots.length).forEach(node -> slotsByName.put("n" + node, slots[node]));
        return Cluster.of(HostPool.of(new Allocation(slotsByName, 1), name -> false), node -> MACHINE, "cores")
                .withMemory(node -> gibibytes[node] * GIB, TestSettings.of(Map.of(), Map.of()));
    }

    private static Policy policy(int gibibytes, String mapping) {
        return Policy.of(
                TestSettings.of(
                        Map.of(
                                "rmaps_base_memory_per_rank",
                                gibibytes + "G",
                                "rmaps_base_mapping_policy",
                                mapping,
                                "hwloc_base_binding_policy",
                                "none"),
                        Map.of()),
                Map.of(),
                true);
    }

    private static Request request(Policy policy, int... ranks) {
        return new Request(
                IntStream.of(ranks)
                        .mapToObj(count -> new Request.Part(count, HostWish.ANY))
                        .toList(),
                policy,
                Optional.empty());
    }

    private static String nodesOf(Plan plan) {
        return IntStream.range(0, plan.size())
                .mapToObj(rank -> "" + plan.nodeOf(rank))
                .collect(Collectors.joining());
    }

    @ParameterizedTest
    @CsvSource({
        "0, 0, slot, 00001111",
        "0, 2, slot, 001111",
        "4, 2, slot, 0011",
        "6, 2, node, 010111",
        "1, 6, slot, 1",
        "10, 2, slot:oversubscribe, 0011111111"
    })
    void aNodeIsFilledAsFarAsItsMemoryAllows(int ranks, int each, String mapping, String nodes) {
        assertThat(nodesOf(Placer.place(
                        request(policy(each, mapping), ranks), cluster(new int[] {4, 4}, 5, 16), new Usage())))
                .isEqualTo(nodes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1  | 17 | slot               | too little memory for 1 rank of 17 GiB  | of 2 nodes, n1 has 16 GiB and none has more; together they hold none
            11 | 2  | slot:oversubscribe | too little memory for 11 ranks of 2 GiB | of 2 nodes, n1 has 16 GiB and none has more; together they hold 10
            0  | 2  | ppr:3:node         | too little memory for 3 ranks of 2 GiB  | n0 has 5 GiB, which holds 2
            7  | 2  | slot               | cannot place 7 ranks                    | 2 nodes have free slots for 6, with 2 GiB of memory for each
            9  | 1  | slot               | cannot place 9 ranks                    | 2 nodes have free slots for 8
            """)
    void aJobThatCannotFitIsRefusedWithTheFigures(int ranks, int each, String mapping, String what, String cause) {
        assertThatThrownBy(() -> Placer.place(
                        request(policy(each, mapping), ranks), cluster(new int[] {4, 4}, 5, 16), new Usage()))
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        refusal -> assertThat(refusal.problem())
                                .extracting(Problem::what, Problem::cause)
                                .containsExactly(what, cause));
    }

    @Test
    void ranksThatTakeTurnsHoldOnlyWhatRunsAtOnce() {
        Placement plan = Placer.place(
                request(policy(2, "slot").staged(), 50), cluster(new int[] {4, 4, 4}, 5, 16, 1), new Usage());
        assertThat(plan.shares())
                .extracting(share -> List.of(share.node(), share.room(), (int) (share.memory() / GIB)))
                .containsExactly(List.of(0, 2, 4), List.of(1, 4, 8));
    }

    @Test
    void theSchedulerMayGrantLessAndTheVariableOverrulesAll() {
        var slots = new LinkedHashMap<>(Map.of("a", 1));
        slots.put("b", 1);
        HostPool pool = HostPool.of(new Allocation(slots, 1), Map.of(), Map.of("a", 3L, "b", 9L), name -> false);
        Cluster cluster = Cluster.of(pool, node -> MACHINE, "cores");
        assertThat(cluster.withMemory(node -> 5, TestSettings.of(Map.of(), Map.of()))
                        .memory())
                .containsExactly(3L, 5L);
        assertThat(cluster.withMemory(node -> 5, TestSettings.of(Map.of("orte_node_memory", "1K"), Map.of()))
                        .memory())
                .containsExactly(1024L, 1024L);
    }

    @Property(seed = "1", tries = 1000)
    void jobsSideBySideNeverHoldMoreThanANodeHas(@ForAll long seed) {
        var random = new Random(seed);
        int nodes = 1 + random.nextInt(4);
        Cluster cluster = cluster(
                random.ints(nodes, 1, 9).toArray(), random.ints(nodes, 1, 17).toArray());
        var usage = new Usage();
        var running = new LinkedHashMap<Placement, long[]>();
        for (int step = 0; step < 20; step++) {
            int each = random.nextInt(5);
            boolean staged = random.nextInt(5) == 0;
            Policy policy = policy(
                    each,
                    List.of("slot", "node", "ppr:2:node", "round", "seq").get(random.nextInt(5))
                            + (random.nextBoolean() ? ":oversubscribe" : ""));
            try {
                Placement job = Placer.place(
                        request(
                                staged ? policy.staged() : policy,
                                random.ints(1 + random.nextInt(2), 0, 6).toArray()),
                        cluster,
                        usage);
                long[] needs = new long[nodes];
                IntStream.range(0, job.size()).forEach(rank -> needs[job.nodeOf(rank)] += each * GIB);
                for (Placement.Share share : staged ? job.shares() : List.<Placement.Share>of()) {
                    needs[share.node()] = Math.min(needs[share.node()], Math.max(1, share.room()) * (each * GIB));
                }
                usage.add(job);
                running.put(job, needs);
            } catch (ProblemException mustWait) {
                running.keySet().stream().findFirst().ifPresent(oldest -> {
                    usage.remove(oldest);
                    running.remove(oldest);
                });
            }
            for (int index = 0; index < nodes; index++) {
                int node = index;
                assertThat(running.values().stream()
                                .mapToLong(needs -> needs[node])
                                .sum())
                        .isEqualTo(usage.memoryOn(node))
                        .isLessThanOrEqualTo(cluster.memory().get(node));
            }
        }
    }

    @Property(seed = "1", tries = 1000)
    void aJobIsRefusedOnlyIfItCannotFit(@ForAll long seed) {
        var random = new Random(seed);
        int nodes = 1 + random.nextInt(4);
        int[] slots = random.ints(nodes, 1, 9).toArray();
        int[] gibibytes = random.ints(nodes, 1, 17).toArray();
        int each = 1 + random.nextInt(6);
        boolean oversubscribes = random.nextBoolean();
        Policy policy =
                policy(each, (random.nextBoolean() ? "slot" : "node") + (oversubscribes ? ":oversubscribe" : ""));
        int fit = IntStream.range(0, nodes)
                .map(node -> Math.min(gibibytes[node] / each, oversubscribes ? Integer.MAX_VALUE : slots[node]))
                .sum();
        Cluster cluster = cluster(slots, gibibytes);
        if (fit > 0) {
            assertThat(Placer.place(request(policy, fit), cluster, new Usage()).size())
                    .isEqualTo(fit);
        }
        assertThatThrownBy(() -> Placer.place(request(policy, fit + 1), cluster, new Usage()))
                .isInstanceOf(ProblemException.class);
    }
}
