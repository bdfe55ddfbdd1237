package io.orrery.support.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.support.TextFile;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VisibleGpusTest {
    private static final List<CpuSet> CPUS = List.of(CpuSet.parse("0"), CpuSet.parse("1"));

    /** GPU i is near CPU i, and its UUID starts with that digit. */
    private static List<Device> gpusOf(String maker, String variables) {
        var environment = new HashMap<String, String>();
        TextFile.words(variables)
                .forEach(pair ->
                        environment.put(pair.split("=")[0].replace("_VD", "_VISIBLE_DEVICES"), pair.split("=", -1)[1]));
        List<Device> cards = IntStream.range(0, maker.equals("none") ? 0 : 2)
                .mapToObj(card -> Device.of(Device.Kind.GPU, "" + card, CPUS.get(card))
                        .withMaker(Device.Maker.valueOf(maker))
                        .withTiles(maker.equals("INTEL") ? 2 : 1)
                        .withIdentifiers(Map.of("uuid", "GPU-" + card + "abc-def")))
                .toList();
        return VisibleGpus.restrict(
                        new Topology(Map.of(Level.HWTHREAD, CPUS), List.of(), CpuSet.parse("0-1")).withDevices(cards),
                        environment)
                .devices(Device.Kind.GPU);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            without a list, all cards count          | NVIDIA | X=1                        | 0@0 1@1
            items are words, and are not renumbered  | none   | CUDA_VD=2,GPU-8f6e         | 2@ GPU-8f6e@
            an empty list is no GPU                  | NVIDIA | CUDA_VD=                   | ''
            a list stops at a bad item               | none   | CUDA_VD=1,-1,0             | 1@
            Slurm's word for none                    | NVIDIA | CUDA_VD=NoDevFiles         | ''
            a whole list keeps nearness, in its order | NVIDIA | CUDA_VD=1,0               | 1@1 0@0
            a cgroup may have renumbered a short one | NVIDIA | CUDA_VD=0                  | 0@
            a UUID, or its start, names its card     | NVIDIA | CUDA_VD=GPU-1ABC           | GPU-1ABC@1
            each MIG instance counts                 | NVIDIA | CUDA_VD=MIG-a,MIG-b,MIG-c  | MIG-a@ MIG-b@ MIG-c@
            another maker's list is not this one's   | NVIDIA | ROCR_VD=1                  | 0@0 1@1
            HIP counts within ROCR                   | AMD    | ROCR_VD=4,5,6 HIP_VD=2     | 6@
            but Slurm sets both alike                | AMD    | ROCR_VD=1,0 HIP_VD=1,0 CUDA_VD=1,0 | 1@1 0@0
            tiles are numbered through where flat    | INTEL  | ZE_FLAT_DEVICE_HIERARCHY=FLAT | 0@0 1@0 2@1 3@1
            a list of all tiles keeps nearness       | INTEL  | ZE_AFFINITY_MASK=0.0,0.1,1.0,1.1 | 0.0@0 0.1@0 1.0@1 1.1@1
            """)
    void aNodesGpus(String rule, String maker, String variables, String wanted) {
        assertThat(gpusOf(maker, variables).stream()
                        .map(gpu -> gpu.name() + "@" + gpu.near())
                        .collect(Collectors.joining(" ")))
                .as(rule)
                .isEqualTo(wanted);
    }

    @Test
    void theVariableIsTheMakersOrElseTheFirstThatIsSet() {
        assertThat(VisibleGpus.variableOf(gpusOf("AMD", "CUDA_VD=1").get(0))).isEqualTo("ROCR_VISIBLE_DEVICES");
        assertThat(VisibleGpus.variableOf(
                        gpusOf("none", "ZE_AFFINITY_MASK=1 HIP_VD=1").get(0)))
                .isEqualTo("HIP_VISIBLE_DEVICES");
    }
}
