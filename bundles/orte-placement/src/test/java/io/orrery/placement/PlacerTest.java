package io.orrery.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.orrery.api.Plan;
import io.orrery.base.ProblemException;
import io.orrery.placement.cluster.Cluster;
import io.orrery.placement.cluster.Placement;
import io.orrery.placement.cluster.Usage;
import io.orrery.placement.hosts.HostPool;
import io.orrery.placement.hosts.HostSyntax;
import io.orrery.placement.hosts.HostWish;
import io.orrery.placement.hosts.RankFile;
import io.orrery.placement.policy.Binding;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.placement.policy.Ranking;
import io.orrery.placement.policy.Resources;
import io.orrery.ras.Allocation;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacerTest {
    /** Sockets of the given numbers of cores, each with two threads: core c has CPUs 2c and 2c+1. */
    private static Topology machine(int... coresPerSocket) {
        var sockets = new ArrayList<CpuSet>();
        int cores = 0;
        for (int count : coresPerSocket) {
            sockets.add(CpuSet.parse(2 * cores + "-" + (2 * (cores + count) - 1)));
            cores += count;
        }
        return new Topology(
                Map.of(
                        Level.SOCKET,
                        sockets,
                        Level.NUMA,
                        sockets,
                        Level.CORE,
                        IntStream.range(0, cores)
                                .mapToObj(core -> CpuSet.parse(2 * core + "-" + (2 * core + 1)))
                                .toList(),
                        Level.HWTHREAD,
                        IntStream.range(0, 2 * cores)
                                .mapToObj(cpu -> CpuSet.parse("" + cpu))
                                .toList()),
                List.of(),
                CpuSet.parse("0-999"));
    }

    private Topology machine = machine(2, 2);
    private final Usage usage = new Usage();
    private Optional<RankFile> rankFile = Optional.empty();
    private int cpusPerTask = 1;

    /** The hosts are lines of a hostfile, and the policies are those of map, rank and bind, with - for none. */
    private Placement place(String hosts, int ranks, String policies) {
        List<String> words = Stream.of((policies + " - - -").strip().split(" "))
                .map(word -> word.equals("-") ? "" : word)
                .toList();
        Mapping mapping = Mapping.parse(words.get(0));
        var wish = new HostWish(HostSyntax.parseFile(List.of(hosts.split(",")), "f"), List.of());
        HostPool pool = cpusPerTask > 1
                ? HostPool.of(new Allocation(Map.of("a", wish.file().get(0).slots()), cpusPerTask), name -> false)
                : HostPool.of(List.of(), List.of(wish), rankFile, "here", name -> false);
        var policy = new Policy(
                mapping,
                Ranking.parse(words.get(1)),
                Binding.parse(words.get(2)),
                mapping.oversubscribe().orElse(false),
                false,
                false,
                Resources.NONE);
        return Placer.place(
                new Request(List.of(new Request.Part(ranks, wish)), policy, rankFile),
                Cluster.of(pool, node -> machine, "cores"),
                usage);
    }

    private static String describe(Plan plan) {
        return IntStream.range(0, plan.size())
                .mapToObj(rank -> plan.nodes().get(plan.nodeOf(rank)).name() + plan.cpusOf(rank))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a | 2 | - | a0-1 a2-3
            a | 0 | - | a0-3 a4-7 a0-3 a4-7
            a:2,b:2,c:1 | 5 | node - none | a b c a b
            a:1,b:3 | 4 | NO - none | a b b b
            a:1,b:2,c:1 | 6 | slot:oversubscribe | a a b b b c
            a slots=1 max_slots=1,b:1 | 4 | :oversubscribe | a b b b
            a,b | 8 | socket socket | a0-3 a4-7 a0-3 a4-7 b0-3 b4-7 b0-3 b4-7
            a,b | 8 | socket socket:span | a0-3 a4-7 b0-3 b4-7 a0-3 a4-7 b0-3 b4-7
            a,b | 8 | package package:fill | a0-3 a0-3 a4-7 a4-7 b0-3 b0-3 b4-7 b4-7
            a,b | 4 | socket:span | a0-3 a4-7 b0-3 b4-7
            a,b | 4 | ppr:1:socket node core | a0-1 b0-1 a4-5 b4-5
            a,b | 0 | ppr:1:node | a0-1 b0-1
            a,b,a | 0 | seq - none | a b a
            a,a,b,a | 6 | round:2:oversubscribe - none | a a b b a a
            a,a,b,a | 6 | round:oversubscribe - none | a a b a a a
            a | 0 | slot:PE=2 | a0-3 a4-7
            a:8 | 2 | socket:pe=3 - hwthread | a0-2 a4-6
            a:5 | 5 | - | a a a a a
            a:5 | 5 | core - core:overload-allowed | a0-1 a2-3 a4-5 a6-7 a0-1
            a | 1 | - - l3cache:if-supported | a
            """)
    void policies(String hosts, int ranks, String policies, String wanted) {
        assertThat(describe(place(hosts, ranks, policies))).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a:2 | 3 | - | 3 ranks | for 2 | --oversubscribe
            a max_slots=2 | 3 | :oversubscribe | 3 ranks | only 2 | max_slots
            a | 3 | ppr:1:socket | 3 ranks | for 2 | ppr
            a:1 | 0 | ppr:1:socket | 2 ranks | hold 1 | --oversubscribe
            a:5 | 5 | - - core | 5 ranks | 4 cores | overload-allowed
            a | 1 | core:PE=2 | 2 CPUs | at most 1 | slot:PE=2
            a | 1 | slot:PE=2 - socket | PE=2 | --bind-to socket | core
            a | 1 | l3cache | l3cache | has no | another object
            a,b | 3 | seq | 3 ranks | 2 are left | --hostfile
            """)
    void refusalsSayWhatWasAskedWhatThereIsAndWhatWouldHelp(
            String hosts, int ranks, String policies, String asked, String there, String help) {
        assertThat(catchThrowableOfType(ProblemException.class, () -> place(hosts, ranks, policies))
                        .problem()
                        .render())
                .contains(asked, there, help);
    }

    @Test
    void aSmallPackageIsPassedOverOnceItIsFull() {
        machine = machine(1, 3);
        assertThat(describe(place("a", 4, "socket slot core"))).isEqualTo("a0-1 a2-3 a4-5 a6-7");
    }

    @Test
    void tasksOfSeveralCpus() {
        cpusPerTask = 2;
        assertThat(describe(place("a:2", 0, "-"))).isEqualTo("a0-3 a4-7");
        assertThat(describe(place("a:2", 0, "socket:PE=2"))).isEqualTo("a0-3 a4-7");
        assertThat(describe(place("a:2", 0, "core"))).isEqualTo("a0-3 a4-7");
        assertThat(describe(place("a:4", 0, "slot")))
                .as("Slurm counts threads here")
                .isEqualTo("a0-1 a2-3 a4-5 a6-7");
    }

    @Test
    void otherJobsKeepTheirSlotsAndCores() {
        Placement first = place("a:6", 3, "core");
        usage.add(first);
        assertThat(describe(place("a:6", 1, "-"))).isEqualTo("a6-7");
        assertThat(describe(place("a:6", 2, "-"))).isEqualTo("a a");
        assertThatThrownBy(() -> place("a:6", 2, "- - core")).isInstanceOf(ProblemException.class);
        assertThatThrownBy(() -> place("a:6", 4, "- - none")).isInstanceOf(ProblemException.class);
        usage.remove(first);
        assertThat(describe(place("a:6", 2, "-"))).isEqualTo("a0-1 a2-3");
    }

    private Placement byFile(int ranks, String... lines) {
        rankFile = Optional.of(RankFile.parse(List.of(lines), "r"));
        return place("a", ranks, "-");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "1-2|2-5",
                "0,3|0-1,6-7",
                "1:0-1|4-7",
                "S1:0,1|4-7",
                "1:*|4-7",
                "s1|4-7",
                "0:0;1:0|0-1,4-5",
                "0:1,1:0|2-5"
            })
    void rankfiles(String list, String cpus) {
        assertThat(describe(byFile(0, "RANK 1 = +n0\tSlot = " + list + " # c", "", "rank 0=b")))
                .isEqualTo("b a" + cpus);
    }

    @Test
    void badRankfilesAreNamed() {
        assertThatThrownBy(() -> byFile(0, "rank 1=a", "rank 1=a")).hasMessageContainingAll("r:2", "r:1");
        assertThatThrownBy(() -> byFile(0, "rank 0=a slot=1:2")).hasMessageContainingAll("r:1", "core 2");
        assertThatThrownBy(() -> byFile(0, "rank 0=a slot=x")).hasMessageContainingAll("r:1", "'x'");
        assertThatThrownBy(() -> byFile(2, "rank 0=a")).hasMessageContaining("no line for rank 1");
    }

    @Property(seed = "1", tries = 3000)
    void invariantsHoldForAnyRequest(@ForAll long seed) {
        var random = new Random(seed);
        machine = machine(random.ints(1 + random.nextInt(3), 1, 5).toArray())
                .allowing(CpuSet.of(BitSet.valueOf(new long[] {random.nextLong() | 0x1111})));
        String hosts = IntStream.rangeClosed(0, random.nextInt(3))
                .mapToObj(node -> "n" + node + pick(random, "", ":3", ":9", " slots=2 max_slots=3"))
                .collect(Collectors.joining(","));
        String map = pick(random, "", "slot", "node", "core", "socket", "numa:span", "hwthread", "ppr:2:socket", "seq")
                + pick(random, "", "", ":PE=2")
                + pick(random, "", ":oversubscribe");
        String bind = pick(random, "-", "none", "core", "hwthread", "socket", "core:overload-allowed");
        int ranks = random.nextInt(12);
        Placement plan;
        try {
            plan = place(
                    hosts,
                    ranks,
                    (map.isEmpty() ? "-" : map) + " " + pick(random, "-", "node", "core:span", "socket:fill") + " "
                            + bind);
        } catch (ProblemException refused) {
            net.jqwik.api.Assume.that(false);
            return;
        }
        assertThat(plan.size()).isPositive().isEqualTo(ranks == 0 ? plan.size() : ranks);
        for (int index = 0; index < plan.nodes().size(); index++) {
            int node = index;
            List<CpuSet> bindings = IntStream.range(0, plan.size())
                    .filter(rank -> plan.nodeOf(rank) == node)
                    .mapToObj(plan::cpusOf)
                    .toList();
            int limit = map.contains("over")
                    ? plan.nodes().get(node).maxSlots()
                    : plan.nodes().get(node).slots();
            assertThat(limit == 0 || bindings.size() * (map.contains("PE") ? 2 : 1) <= limit)
                    .as("slots hold")
                    .isTrue();
            assertThat(bindings).allMatch(machine.allowed()::containsAll);
            if (bind.equals("core") || bind.equals("hwthread")) {
                assertThat(bindings).noneMatch(CpuSet::isEmpty);
            }
            if (bind.equals("hwthread") || (bind.equals("core") && !map.startsWith("hwthread"))) {
                assertThat(bindings.stream().reduce(CpuSet.EMPTY, CpuSet::union).size())
                        .as("no CPU is shared")
                        .isEqualTo(bindings.stream().mapToInt(CpuSet::size).sum());
            }
        }
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
