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
import io.orrery.placement.policy.Policy;
import io.orrery.support.Ranges;
import io.orrery.support.TextFile;
import io.orrery.testing.TestSettings;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** GPUs, memory and lists of CPUs, on machines that are made up here. Core c has the CPUs c and c + cores. */
class ResourcesTest {
    private Topology machine = machine(4, 2, 2, 2, 2, 0, 0, 3, 3, 1, 1);
    private final Usage usage = new Usage();
    private final Map<String, String> environment = new HashMap<>();
    private String hosts = "a";
    private boolean shared;

    /** Two domains share a socket. The last numbers give the domain of each GPU. */
    private static Topology machine(int domains, int cachesPerDomain, int coresPerCache, int... gpuDomains) {
        int perDomain = cachesPerDomain * coresPerCache;
        int cores = domains * perDomain;
        IntFunction<List<CpuSet>> runsOf = length -> IntStream.range(0, (cores + length - 1) / length)
                .mapToObj(run -> {
                    int last = Math.min(cores, (run + 1) * length) - 1;
                    return CpuSet.parse(
                            run * length + "-" + last + "," + (cores + run * length) + "-" + (cores + last));
                })
                .toList();
        List<CpuSet> numas = runsOf.apply(perDomain);
        var devices = new ArrayList<Device>();
        for (int domain : gpuDomains) {
            devices.add(Device.of(Device.Kind.GPU, "" + devices.size(), numas.get(domain))
                    .withMaker(Device.Maker.AMD));
        }
        var memory = new HashMap<Integer, CpuSet>();
        for (int domain = 0; domain < domains; domain++) {
            memory.put(domain, numas.get(domain));
            memory.put(domains + domain, numas.get(domain));
            devices.add(Device.of(Device.Kind.NETWORK_CARD, "hsn" + domain, numas.get(domain)));
        }
        List<CpuSet> threads = IntStream.range(0, 2 * cores)
                .mapToObj(index -> CpuSet.parse("" + (index / 2 + index % 2 * cores)))
                .toList();
        return new Topology(
                        Map.of(
                                Level.SOCKET,
                                runsOf.apply(2 * perDomain),
                                Level.NUMA,
                                numas,
                                Level.L3CACHE,
                                runsOf.apply(coresPerCache),
                                Level.CORE,
                                runsOf.apply(1),
                                Level.HWTHREAD,
                                threads),
                        List.of(),
                        CpuSet.parse("0-9999"))
                .withMemoryNodes(memory)
                .withDevices(devices);
    }

    /** Takes pairs such as {@code map=auto}. */
    private Placement place(int ranks, String options) {
        Map<String, String> names = Map.of(
                "map",
                "rmaps_base_mapping_policy",
                "bind",
                "hwloc_base_binding_policy",
                "gpus",
                "rmaps_base_gpus_per_rank",
                "share",
                "rmaps_base_ranks_per_gpu",
                "gpu-bind",
                "rmaps_base_gpu_binding",
                "see",
                "rmaps_base_gpu_visibility",
                "mem",
                "hwloc_base_mem_binding",
                "pool",
                "hwloc_base_cpu_list",
                "tiles",
                "rmaps_base_gpu_tiles");
        var variables = new HashMap<String, String>();
        for (String option : TextFile.words(options)) {
            String[] pair = option.split("=", 2);
            if (pair[0].startsWith("I_MPI") || pair[0].startsWith("OMP")) {
                environment.put(pair[0], pair[1]);
            } else {
                variables.put(names.get(pair[0]), pair[1]);
            }
        }
        var wish = new HostWish(HostSyntax.parseFile(List.of(hosts.split(",")), "f"), List.of());
        return Placer.place(
                new Request(
                        List.of(new Request.Part(ranks, wish)),
                        Policy.of(TestSettings.of(variables, environment), Map.of(), shared),
                        Optional.empty()),
                Cluster.of(
                        HostPool.of(List.of(), List.of(wish), Optional.empty(), "here", name -> false),
                        node -> machine,
                        "cores"),
                usage);
    }

    private static String each(Plan plan, IntFunction<Object> what) {
        return IntStream.range(0, plan.size())
                .mapToObj(what)
                .map(String::valueOf)
                .collect(Collectors.joining(" "));
    }

    /** Returns each rank's GPUs and cores. */
    private String describe(Plan plan) {
        return each(
                plan,
                rank -> String.join("+", plan.gpusOf(rank)) + "@"
                        + Ranges.format(machine.indexesOf(Level.CORE, plan.cpusOf(rank))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 | gpus=1                     | 2@0-1 3@2-3 6@4-5 7@6-7 0@8-9 1@10-11 4@12-13 5@14-15
            4 | gpus=1                     | 2@0-3 6@4-7 0@8-11 4@12-15
            2 | gpus=4                     | 2+3+6+7@0-7 0+1+4+5@8-15
            2 | gpus=1 map=:PE=2           | 2@0-1 6@4-5
            4 | share=2                    | 2@0-1 2@2-3 6@4-5 6@6-7
            3 | map=gpu                    | 0@8-9 1@10-11 2@0-3
            4 | map=ppr:2:gpu bind=core    | 0@8 0@9 1@10 1@11
            2 | map=auto                   | 2+3+6+7@0-7 0+1+4+5@8-15
            6 | map=auto                   | 2@0-1 3@2-3 6@4-5 7@6-7 0+1@8-11 4+5@12-15
            4 | map=numa bind=numa gpus=2  | 2+3@0-3 6+7@4-7 0+1@8-11 4+5@12-15
            3 | map=core gpus=1            | 2@0 3@1 6@2
            2 | map=numa gpu-bind=closest  | 2+3@0-3 6+7@4-7
            3 | gpu-bind=map_gpu:4*2,0     | 4@12-13 4@14-15 0@8-11
            3 | gpu-bind=mask_gpu:0x3,c    | 0+1@8-9 2+3@0-3 0+1@10-11
            2 | gpu-bind=single:2 bind=none | 0@ 0@
            2 | gpus=0                     | @0 @1
            2 | map=core                   | @0 @1
            """)
    void gpusAndTheCoresBesideThem(int ranks, String options, String wanted) {
        assertThat(describe(place(ranks, options))).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3 | bind=list:1-3:9,25                      | 1-3 9,25 1-3
            2 | bind=mask:f:0xf0                        | 0-3 4-7
            4 | bind=map_cpu:7*2,0x10                   | 7 7 16 7
            2 | bind=mask_cpu:0x0f,f0                   | 0-3 4-7
            5 | bind=user:0+2,4-7,1x2                   | '0,2 4-7 1 1 '
            3 | bind=rr                                 | 0 1 2
            3 | bind=depth map=:PE=5                    | 0-4 5-9 10-14
            2 | pool=4-7 bind=core                      | 4,20 5,21
            0 | pool=4-5 bind=none                      | 4-5,20-21 4-5,20-21
            3 | pool=5,0,2 bind=cpu-list:ordered        | 5,21 0,16 2,18
            4 | I_MPI_PIN_PROCESSOR_LIST=9,4-5          | 9 4 5 9
            3 | I_MPI_PIN_PROCESSOR_LIST=allcores       | 0 1 2
            3 | I_MPI_PIN_PROCESSOR_LIST=allcores:map=scatter | 0 8 4
            2 | I_MPI_PIN_DOMAIN=omp OMP_NUM_THREADS=4  | 0-1,16-17 2-3,18-19
            2 | I_MPI_PIN_DOMAIN=auto                   | 0-7,16-23 8-15,24-31
            2 | I_MPI_PIN_DOMAIN=4:platform             | 0-3 4-7
            2 | I_MPI_PIN_DOMAIN=Cache3                 | 0-1,16-17 2-3,18-19
            2 | I_MPI_PIN_DOMAIN=[f,F0] I_MPI_PIN_PROCESSOR_LIST=9 | 0-3 4-7
            2 | I_MPI_PIN_DOMAIN=numa I_MPI_PIN=0       | ' '
            2 | I_MPI_PIN_DOMAIN=numa bind=core         | 0,16 1,17
            """)
    void listsOfCpus(int ranks, String options, String wanted) {
        Plan plan = place(ranks, options);
        assertThat(each(plan, plan::cpusOf)).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            map=socket mem=local               | bound 0-1 bound 2-3
            map=socket mem=preferred           | preferred 0 preferred 2
            mem=interleave                     | interleaved 0-3 interleaved 0-3
            mem=local bind=none                | first touch first touch
            mem=list:4:0,5                     | bound 4 bound 0,5
            mem=prefer,map_mem:3,1             | preferred 3 preferred 1
            mem=mask_mem:0x3                   | bound 0-1 bound 0-1
            mem=interleave:1,2                 | interleaved 1-2 interleaved 1-2
            """)
    void localMemoryIsTheOrdinaryKindAndListsReachAnyOther(String options, String wanted) {
        Placement plan = place(2, options);
        assertThat(each(plan, rank -> plan.allotmentOf(rank).memory())).isEqualTo(wanted);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            9 | gpus=1                      | needs 9        | a has 8
            9 | gpus=1 map=:oversubscribe   | needs 9        | -n 8
            3 | gpus=3 map=round            | needs 9        | a has 8
            1 | gpus=2 share=2              | conflicts      | --gpus-per-rank 2
            1 | gpu-bind=list:8             | item 8         | has 8 GPUs
            1 | gpu-bind=list:0.1           | item 0.1       | 1 tiles
            2 | bind=list:0:30-33           | item 30-33     | CPU 32-33
            1 | bind=list:0::1              | list:0::1      | empty
            1 | bind=map_cpu:0*999999       | limit          | 65536
            1 | bind=list:0 map=socket      | list:0         | socket
            1 | pool=3,16                   | core 16        | has 16
            2 | pool=3 bind=cpu-list:ordered map=:oversubscribe | 2 CPUs | names 1
            1 | mem=bind:9                  | NUMA node 9    | 0-7
            1 | I_MPI_PIN_DOMAIN=sockets    | I_MPI_PIN_DOMAIN | 'sockets'
            """)
    void refusalsNameTheItemAndTheCounts(int ranks, String options, String asked, String there) {
        assertThat(catchThrowableOfType(ProblemException.class, () -> place(ranks, options))
                        .problem()
                        .render())
                .contains(asked, there);
    }

    @Test
    void gpusLimitHowManyRanksANodeTakes() {
        hosts = "a,b";
        Plan plan = place(3, "gpus=4");
        assertThat(each(plan, plan::nodeOf)).isEqualTo("0 0 1");
        assertThat(place(0, "map=ppr:2:gpu").size()).isEqualTo(32);
    }

    @Test
    void aGpuThatIsAttachedToOneCacheIsNearToAllOfItsDomain() {
        List<CpuSet> caches = machine.objects(Level.L3CACHE);
        machine = machine.withDevices(IntStream.range(0, 8)
                .mapToObj(gpu -> Device.of(Device.Kind.GPU, "" + gpu, caches.get(gpu ^ 1)))
                .toList());
        assertThat(describe(place(4, "gpus=1"))).isEqualTo("1@0-3 3@4-7 5@8-11 7@12-15");
        assertThat(describe(place(8, "map=auto"))).startsWith("1@0-1 0@2-3 3@4-5");
        assertThat(place(2, "map=core gpus=1").warning()).isEmpty();
        shared = true;
        assertThat(describe(place(1, "map=gpu"))).isEqualTo("0@2-3");
    }

    @Test
    void aFarGpuGetsOneWarning() {
        assertThat(place(4, "map=core gpus=1").warning().orElseThrow()).contains("rank 2", "(6)");
        assertThat(place(4, "gpus=1").warning()).isEmpty();
    }

    private Map<String, String> environmentOf(Placement plan, int rank) {
        var variables = new HashMap<>(environment);
        plan.allotmentOf(rank).applyTo(variables);
        return variables;
    }

    @Test
    void oneVariableShowsTheGpuAndThoseThatWouldHideItAreRemoved() {
        environment.putAll(Map.of("CUDA_VISIBLE_DEVICES", "3", "HIP_VISIBLE_DEVICES", "3", "GPU_DEVICE_ORDINAL", "3"));
        assertThat(environmentOf(place(2, "gpus=1"), 1))
                .isEqualTo(Map.of("ROCR_VISIBLE_DEVICES", "6", "ORRERY_GPUS", "6", "ORRERY_NIC", "hsn1"));
        assertThat(environmentOf(place(3, "gpus=1 see=first"), 1)).containsEntry("ROCR_VISIBLE_DEVICES", "6,0,2");
        assertThat(environmentOf(place(3, "gpus=1 gpu-bind=none"), 1)).containsEntry("ROCR_VISIBLE_DEVICES", "0,2,6");
        assertThat(environmentOf(place(1, "gpus=0"), 0))
                .containsEntry("ROCR_VISIBLE_DEVICES", "-1")
                .doesNotContainKey("HIP_VISIBLE_DEVICES");
    }

    @Test
    void nothingIsHiddenFromAJobThatAsksForNoGpu() {
        environment.put("CUDA_VISIBLE_DEVICES", "2,3");
        assertThat(environmentOf(place(2, "mem=local"), 1)).isEqualTo(environment);
    }

    @Test
    void autoSetsOpenMpsVariablesUnlessTheUserHas() {
        environment.put("OMP_PROC_BIND", "false");
        assertThat(environmentOf(place(4, "map=auto"), 0))
                .containsAllEntriesOf(Map.of("OMP_NUM_THREADS", "4", "OMP_PLACES", "cores", "OMP_PROC_BIND", "false"));
    }

    @Test
    void autoFillsTheDomainsWithAGpuFirst() {
        machine = machine(4, 1, 2, 1, 2);
        assertThat(describe(place(2, "map=auto"))).isEqualTo("0@0-3 1@4-7");
        assertThat(describe(place(6, "map=auto"))).isEqualTo("0@0-1 0@2 0@3 1@4 1@5 1@6-7");
    }

    @Test
    void tilesAreDealtOutByThemselvesAndNeverBesideTheirCard() {
        machine = machine.withDevices(machine.devices(Device.Kind.GPU).subList(0, 2).stream()
                .map(gpu -> gpu.withMaker(Device.Maker.INTEL).withTiles(2))
                .toList());
        Placement tiles = place(3, "gpus=1 tiles=1");
        assertThat(each(tiles, tiles::gpusOf)).isEqualTo("[0.0] [0.1] [1.0]");
        assertThat(environmentOf(tiles, 2))
                .containsAllEntriesOf(Map.of("ZE_AFFINITY_MASK", "1.0", "ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE"));
        usage.add(tiles);
        assertThat(place(1, "gpu-bind=list:1.1").gpusOf(0)).containsExactly("1.1");
        assertThatThrownBy(() -> place(1, "gpus=1")).hasMessageContaining("GPUs");
    }

    @Test
    void jobsSideBySideShareNoGpuAndLeaveEachOtherCores() {
        shared = true;
        var jobs = new ArrayList<Placement>();
        for (int job = 0; job < 8; job++) {
            jobs.add(place(1, "gpus=1"));
            usage.add(jobs.get(job));
        }
        assertThat(jobs)
                .map(this::describe)
                .containsExactly("2@0-1", "3@2-3", "6@4-5", "7@6-7", "0@8-9", "1@10-11", "4@12-13", "5@14-15");
        for (String options : List.of("gpus=1", "map=auto", "gpu-bind=list:3", "bind=list:0")) {
            assertThatThrownBy(() -> place(1, options)).isInstanceOf(ProblemException.class);
        }
        usage.remove(jobs.get(4));
        assertThat(describe(place(1, "map=auto"))).isEqualTo("0@8-9");
    }

    private int distance(CpuSet cpus, String gpu) {
        CpuSet near =
                machine.devices(Device.Kind.GPU).get(Integer.parseInt(gpu)).near();
        return cpus.intersects(near)
                ? 0
                : machine.indexesOf(Level.SOCKET, cpus).intersects(machine.indexesOf(Level.SOCKET, near)) ? 1 : 2;
    }

    private Random randomMachine(long seed) {
        var random = new Random(new SplittableRandom(seed).nextLong());
        int domains = 1 + random.nextInt(6);
        machine = machine(
                domains,
                1 + random.nextInt(3),
                1 + random.nextInt(4),
                random.ints(random.nextInt(9), 0, domains).toArray());
        CpuSet allowed = machine.objects(Level.CORE).stream()
                .filter(core -> core.toBitSet().get(0) || seed % 3 != 0 || random.nextInt(4) > 0)
                .reduce(CpuSet.EMPTY, CpuSet::union);
        machine = machine.allowing(allowed);
        hosts = "a:999";
        return random;
    }

    private void noCoreIsSharedWithoutNeed(Plan plan) {
        List<BitSet> cores = IntStream.range(0, plan.size())
                .mapToObj(rank -> machine.indexesOf(Level.CORE, plan.cpusOf(rank)))
                .toList();
        assertThat(cores).noneMatch(BitSet::isEmpty);
        IntStream.range(0, plan.size())
                .forEach(rank -> assertThat(machine.allowed().containsAll(plan.cpusOf(rank)))
                        .isTrue());
        if (plan.size() <= machine.allowed().size() / 2) {
            assertThat(cores.stream().flatMapToInt(BitSet::stream).boxed()).doesNotHaveDuplicates();
        }
    }

    private void noSwapBringsBothNearer(Plan plan) {
        for (int one = 0; one < plan.size(); one++) {
            for (int other = 0; other < one; other++) {
                for (String ones : plan.gpusOf(one)) {
                    for (String others : plan.gpusOf(other)) {
                        assertThat(distance(plan.cpusOf(one), others) < distance(plan.cpusOf(one), ones)
                                        && distance(plan.cpusOf(other), ones) < distance(plan.cpusOf(other), others))
                                .isFalse();
                    }
                }
            }
        }
    }

    @Property(seed = "1", tries = 1500)
    void autoLeavesNothingIdleOrSharedWithoutNeed(@ForAll long seed) {
        Random random = randomMachine(seed);
        int cores = machine.allowed().size() / 2;
        int ranks = 1 + random.nextInt(random.nextBoolean() ? 8 : cores + 4);
        Plan plan = place(ranks, "map=auto");

        noCoreIsSharedWithoutNeed(plan);
        assertThat(IntStream.range(0, ranks).mapToObj(plan::cpusOf).reduce(CpuSet.EMPTY, CpuSet::union))
                .isEqualTo(machine.allowed());
        if (ranks >= machine.allowedObjects(Level.NUMA).size()) {
            IntStream.range(0, ranks)
                    .forEach(rank -> assertThat(machine.indexesOf(Level.NUMA, plan.cpusOf(rank))
                                    .cardinality())
                            .isEqualTo(1));
        }
        int gpus = machine.devices(Device.Kind.GPU).size();
        Map<String, Long> holders = IntStream.range(0, ranks)
                .boxed()
                .flatMap(rank -> plan.gpusOf(rank).stream())
                .collect(Collectors.groupingBy(gpu -> gpu, Collectors.counting()));
        assertThat(holders)
                .hasSize(gpus)
                .allSatisfy((gpu, count) -> assertThat(count)
                        .isBetween((long) Math.max(1, ranks / gpus), (long) (ranks + gpus - 1) / gpus));
        IntStream.range(0, ranks)
                .forEach(rank -> assertThat(plan.gpusOf(rank).size())
                        .isBetween(Math.max(Math.min(1, gpus), gpus / ranks), (gpus + ranks - 1) / ranks));
        noSwapBringsBothNearer(plan);
    }

    @Property(seed = "1", tries = 1500)
    void countedGpusAreEachRanksOwnAndNear(@ForAll long seed) {
        Random random = randomMachine(seed);
        int perRank = 1 + random.nextInt(3);
        int most = machine.devices(Device.Kind.GPU).size() / perRank;
        if (most == 0) {
            return;
        }
        String mapping = List.of("", "map=gpu", "map=numa", "map=core").get(random.nextInt(4));
        Plan plan = place(1 + random.nextInt(most), "gpus=" + perRank + " " + mapping);

        assertThat(IntStream.range(0, plan.size()).boxed().flatMap(rank -> plan.gpusOf(rank).stream()))
                .hasSize(plan.size() * perRank)
                .doesNotHaveDuplicates();
        if (mapping.length() > "map=gpu".length()) {
            noSwapBringsBothNearer(plan);
        } else {
            noCoreIsSharedWithoutNeed(plan);
        }
    }
}
