package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.NodeDetails;
import io.orrery.api.PlacementSpec;
import io.orrery.api.Plan;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

/** GPUs, memory and lists of CPUs through the commands and the API. The GPUs are made up: those of {@code gpu-node}, or a variable's items. */
class ResourcesIT extends ShellTest {
    private static final String VISIBLE = " --bind-to none printenv CUDA_VISIBLE_DEVICES";

    @BeforeEach
    void writeTheMachine() throws Exception {
        Needs.programs("lstopo-no-graphics");
        sh("$RESOURCES/gpu-node >node.xml").ok();
    }

    private JsonNode plan(String dialect, String words) throws Exception {
        return sh("ORRERY_DIALECT=" + dialect + " orrery plan --json --topology node.xml " + words + " true")
                .json()
                .get("ranks");
    }

    @Test
    void thePlanShowsGpusAndMemory() throws Exception {
        environment.put("ROCR_VISIBLE_DEVICES", "7");
        assertThat(plan("openmpi", "-n 8 --map-by auto --mem-bind local").get(6))
                .hasToString("""
            {"rank":6,"app":0,"node":"%s","cpus":"48-55,112-119","gpus":["0"],"memory":"3"}""".formatted(sh("hostname -s").ok().strip()));
        assertThat(plan("openmpi", "-n 1").get(0).toString()).endsWith("\"gpus\":[],\"memory\":null}");
        Result far = sh(
                "orrery plan --topology node.xml -n 4 --map-by core --gpus-per-task 1 --mem-bind preferred --svg plan.svg true");
        assertThat(far.ok()).containsPattern("GPUS +MEMORY +BOUND TO").containsPattern("\n1 .* 5 +0 +socket 0");
        assertThat(far.err()).containsOnlyOnce("far from its GPU");
        Document picture = DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("plan.svg").toFile());
        XPath path = XPathFactory.newDefaultInstance().newXPath();
        assertThat(path.evaluate("//rect[title='GPU 5: rank 1']/@fill", picture))
                .isNotEmpty()
                .isEqualTo(path.evaluate("//rect[title='rank 1']/@fill", picture))
                .isNotEqualTo(path.evaluate("//rect[title='rank 0']/@fill", picture));
        assertThat(path.evaluate("count(//rect[title='hsn2' or title='GPU 7' or title='memory 3'])", picture))
                .isNotEqualTo("0");
        sh("orrery plan --topology node.xml -n 9 --gpus-per-rank 1 true").failedWith(1, "GPUs", "needs 9", "has 8");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pals    | --depth 4 --cpu-bind depth                  | 0-3 4-7
            pals    | --cpu-bind verbose,list:1-3:9,25            | 1-3 9,25
            openmpi | --cpu-bind=mask_cpu:0x0f,0xf0               | 0-3 4-7
            openmpi | --map-by pe-list=5,2:ordered                | 5,69 2,66
            openmpi | --cpu-set 4-7 --bind-to core                | 4,68 5,69
            openmpi | --cpus-per-task 2                           | 0-1,64-65 2-3,66-67
            hydra   | -ppn 2 -bind-to core -map-by core:2         | 0,64 2,66
            hydra   | -bind-to gpu1                               | 48-63,112-127 48-63,112-127
            hydra   | -gpus-per-proc 4                            | 0-31,64-95 32-63,96-127
            hydra   | -genv I_MPI_PIN_PROCESSOR_LIST 7,3          | 7 3
            """)
    void eachLaunchersSpellings(String dialect, String options, String cpus) throws Exception {
        assertThat(plan(dialect, "-n 2 " + options).findValuesAsText("cpus")).containsExactly(cpus.split(" "));
    }

    @Test
    void anErrorQuotesWhatWasTyped() throws Exception {
        sh("ORRERY_DIALECT=hydra orrery plan --topology node.xml -bind-to core -map-by numa:5 true")
                .failedWith(1, "'numa:5'");
        sh("orrery run -n 1 --cpu-bind list:4000 true").failedWith(1, "list:4000", "CPU 4000");
    }

    @Test
    void inheritedGpusAreDealtOutAsWords() throws Exception {
        environment.putAll(Map.of("CUDA_VISIBLE_DEVICES", "2,GPU-8f6e", "GPU_DEVICE_ORDINAL", "2,3"));
        Result own = run(
                "-n 2 --gpus-per-rank 1 --report-bindings sh -c 'echo $CUDA_VISIBLE_DEVICES $ORRERY_GPUS ${GPU_DEVICE_ORDINAL-}'");
        assertThat(own.sortedLines()).containsExactly("2 2", "GPU-8f6e GPU-8f6e");
        assertThat(own.err()).contains("MCW rank 1 has GPU GPU-8f6e");
        assertThat(run("-n 2 --gpus-per-rank 1 --gpu-visibility first" + VISIBLE)
                        .sortedLines())
                .containsExactly("2,GPU-8f6e", "GPU-8f6e,2");
        run("-n 3 --gpus-per-rank 1 touch started").failedWith(1, "needs 3", "has 2");
        assertThat(directory.resolve("started")).doesNotExist();
    }

    @Test
    void aMemoryPolicyHoldsInItsOwnRanksOnly() throws Exception {
        Needs.that(Files.exists(Path.of("/proc/self/numa_maps")), "a kernel with NUMA");
        startDvm("--host localhost:2");
        for (String[] policy : new String[][] {
            {"interleave", "interleave:"}, {"local", "bind:"}, {"preferred", "prefer:"}, {"none", "default"}
        }) {
            assertThat(sh("orrery submit -n 1 --bind-to core --mem-bind " + policy[0]
                                    + " grep stack /proc/self/numa_maps")
                            .ok())
                    .contains(" " + policy[1]);
        }
    }

    @Test
    void onADvmAJobWaitsForItsGpus() throws Exception {
        environment.put("CUDA_VISIBLE_DEVICES", "4,6");
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:8")).withEnvironment(environment))) {
            JobSpec spec = JobSpec.builder()
                    .directory(directory)
                    .placement(PlacementSpec.byDefault().withGpusPerRank(1).withoutBinding())
                    .program(Program.of(
                                    "sh",
                                    "-c",
                                    "echo $CUDA_VISIBLE_DEVICES >new.$ORRERY_JOB; mv new.$ORRERY_JOB gpu.$ORRERY_JOB; exec sleep 100")
                            .withRanks(1))
                    .build();
            List<Job> jobs = Stream.generate(() -> dvm.submit(spec)).limit(3).toList();
            assertThat(jobs.get(2).inspect().join().explanation()).contains("waits for slots, CPUs and GPUs");
            await(
                    "two jobs run",
                    () -> Files.exists(directory.resolve("gpu.1")) && Files.exists(directory.resolve("gpu.2")));
            jobs.get(1).cancel();
            await("the third runs", () -> Files.exists(directory.resolve("gpu.3")));
        }
        assertThat(sh("cat gpu.1 gpu.2 gpu.3").ok()).isEqualTo("4\n6\n6\n");
    }

    @Test
    void theTypedValuesMeanWhatTheOptionsDo() {
        try (EmbeddedOrrery orrery = Standalone.start()) {
            Function<PlacementSpec, Plan> plan = placement -> orrery.plan(JobSpec.builder()
                    .program(Program.of("true").withRanks(2))
                    .parameter("hwloc_base_topo_file", directory + "/node.xml")
                    .placement(placement)
                    .build());
            Plan perGpu = plan.apply(PlacementSpec.perGpu(1).withCpusPerRank(2).withMemory(PlacementSpec.Memory.LOCAL));
            assertThat(List.of(perGpu.gpusOf(1), perGpu.cpusOf(1), perGpu.memoryOf(1)))
                    .hasToString("[[1], 56-57,120-121, {3}]");
            assertThat(plan.apply(PlacementSpec.auto()).gpusOf(0)).containsExactlyInAnyOrder("2", "3", "4", "5");
            assertThat(plan.apply(PlacementSpec.perObject(2, Level.BOARD)
                                    .withCpus(List.of(CpuSet.parse("1,3"), CpuSet.parse("9"))))
                            .cpusOf(0))
                    .hasToString("1,3");
            assertThat(plan.apply(PlacementSpec.by(Level.NUMA)
                                    .withBinding(Level.L3CACHE)
                                    .withClosestGpus())
                            .gpusOf(1))
                    .containsExactly("2", "3");
        }
    }

    @Test
    void twoCountsOfRanksGetAWarning() throws Exception {
        Result result = run("-n 1 -c 2 echo ran");
        assertThat(result.ok()).isEqualTo("ran\nran\n");
        assertThat(result.err()).contains("--cpus-per-task");
    }

    /** Hydra prints its bindings for any machine. */
    @Test
    void hydraIsTheOracleForItsOwnBinding() throws Exception {
        Needs.programs("mpiexec.hydra");
        List<String> objects = List.of("machine", "numa", "socket", "l3cache", "l2cache", "core", "hwthread");
        var random = new Random(1);
        int compared = 0;
        try (EmbeddedOrrery orrery = Standalone.start()) {
            for (String machine : List.of(
                    "package:2 [numa] l3:2 l2:3 core:1 pu:2",
                    "package:2 l3:2 [numa] l2:2 core:2 pu:2(indexes=2*16:1*2)")) {
                sh("lstopo-no-graphics -f -i '" + machine + "' machine.xml").ok();
                for (int round = 0; round < 50; round++) {
                    Supplier<String> word = () -> objects.get(random.nextInt(objects.size()))
                            + (random.nextBoolean() ? "" : ":" + (1 + random.nextInt(5)));
                    String bindTo = word.get();
                    String mapBy = random.nextInt(4) == 0 ? "" : word.get();
                    List<CpuSet> hydras =
                            hydrasBindings("-bind-to " + bindTo + (mapBy.isEmpty() ? "" : " -map-by " + mapBy));
                    JobSpec spec = JobSpec.builder()
                            .program(Program.of("true").withRanks(36))
                            .parameter("odls_base_dialect", "hydra")
                            .parameter("hwloc_base_topo_file", directory + "/machine.xml")
                            .parameter("hwloc_base_binding_policy", bindTo)
                            .parameter("hwloc_base_binding_order", mapBy)
                            .build();
                    if (hydras.isEmpty()) {
                        assertThatThrownBy(() -> orrery.plan(spec))
                                .as("%s %s", bindTo, mapBy)
                                .isInstanceOf(ProblemException.class);
                    } else {
                        assertThat(IntStream.range(0, 36).mapToObj(orrery.plan(spec)::cpusOf))
                                .as("%s %s on %s", bindTo, mapBy, machine)
                                .containsExactlyElementsOf(hydras);
                        compared++;
                    }
                }
            }
        }
        assertThat(compared).isGreaterThan(70);
    }

    /** Returns none if Hydra refuses. */
    private List<CpuSet> hydrasBindings(String options) throws Exception {
        String printed = sh("HWLOC_XMLFILE=machine.xml HYDRA_TOPO_DEBUG=1 timeout 30 mpiexec.hydra -n 36 " + options
                        + " true")
                .out();
        return Pattern.compile("process (\\d+) binding: ([01 ]+)")
                .matcher(printed)
                .results()
                .sorted(Comparator.comparing(line -> Integer.valueOf(line.group(1))))
                .map(line -> {
                    String bits = line.group(2).replace(" ", "");
                    var cpus = new BitSet();
                    IntStream.range(0, bits.length()).forEach(cpu -> cpus.set(cpu, bits.charAt(cpu) == '1'));
                    return CpuSet.of(cpus);
                })
                .toList();
    }

    @Test
    void aProgramAsksForMemoryAndDrainsANode() throws Exception {
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:2")))) {
            long all = dvm.nodeDetails().get(0).memory().orElseThrow();
            Job job = dvm.submit(JobSpec.builder()
                    .directory(directory)
                    .placement(PlacementSpec.byDefault().withMemoryPerRank(all).withoutBinding())
                    .program(Program.of("sleep", "100"))
                    .build());
            await("it holds all", () -> dvm.nodeDetails().get(0).usedMemory() == all);
            assertThat(dvm.nodes().get(0).usedSlots()).isOne();

            CompletableFuture<Void> takenBack = dvm.drain("localhost");
            assertThat(dvm.nodeDetails().get(0).state()).isEqualTo(NodeDetails.State.DRAINING);
            dvm.add(Hosts.of("localhost")).join();
            assertThatThrownBy(takenBack::join).hasMessageContaining("was not drained");

            CompletableFuture<Void> drained = dvm.drain("localhost");
            job.cancel();
            drained.join();
            assertThat(dvm.nodeDetails().get(0))
                    .extracting(NodeDetails::state, NodeDetails::usedMemory)
                    .containsExactly(NodeDetails.State.DRAINED, 0L);
            dvm.close();
            assertThatThrownBy(dvm.add(Hosts.of("localhost"))::join).hasCauseInstanceOf(ProblemException.class);
        }
    }
}
