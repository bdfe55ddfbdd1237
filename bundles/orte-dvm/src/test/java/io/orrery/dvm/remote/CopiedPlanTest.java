package io.orrery.dvm.remote;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.api.Plan;
import io.orrery.dvm.Doubles;
import io.orrery.support.json.JsonObject;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Device;
import io.orrery.topo.Level;
import io.orrery.topo.Topology;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CopiedPlanTest {
    private static final List<CpuSet> CPUS = List.of(CpuSet.parse("0"), CpuSet.parse("1"));
    private static final Topology PLAIN = new Topology(Map.of(Level.HWTHREAD, CPUS), List.of(), CpuSet.parse("0-1"));
    private static final Topology RICH = new Topology(
                    Map.of(Level.HWTHREAD, CPUS, Level.NUMA, List.of(CpuSet.parse("0-1"), CpuSet.EMPTY)),
                    CPUS,
                    CpuSet.parse("1"),
                    Map.of("CPUModel", "M"))
            .withMemoryNodes(Map.of(0, CpuSet.parse("0-1"), 8, CpuSet.EMPTY))
            .withDevices(List.of(
                    Device.of(Device.Kind.GPU, "0", CPUS.get(1))
                            .withMaker(Device.Maker.INTEL)
                            .withTiles(2)
                            .withIdentifiers(Map.of("pci", "0:1")),
                    Device.of(Device.Kind.NETWORK_CARD, "hsn0", CpuSet.EMPTY)));

    private static List<List<Object>> ranksOf(Plan plan) {
        return IntStream.range(0, plan.size())
                .mapToObj(rank -> List.<Object>of(
                        plan.nodeOf(rank),
                        plan.programOf(rank),
                        plan.cpusOf(rank),
                        plan.gpusOf(rank),
                        plan.memoryOf(rank)))
                .toList();
    }

    @Test
    void aCopySaysTheSameThoughWhatRepeatsTravelsOnce() {
        List<Plan.Node> nodes = List.of(
                new Plan.Node("a", 2, 0, RICH), new Plan.Node("b", 2, 4, PLAIN), new Plan.Node("c", 3, 0, RICH));
        Plan plan = Doubles.of(
                Plan.class,
                Map.of(
                        "nodes", none -> nodes,
                        "size", none -> 6,
                        "policy", none -> "by node",
                        "nodeOf", rank -> (int) rank[0] / 2,
                        "programOf", rank -> (int) rank[0] / 5,
                        "cpusOf", rank -> CPUS.get((int) rank[0] % 2),
                        "gpusOf", rank -> List.of("0." + (int) rank[0] % 2),
                        "memoryOf", rank -> BitSet.valueOf(new long[] {(int) rank[0] % 2 * 256L})));

        JsonObject json = JsonObject.parse(CopiedPlan.write(plan).toString());
        Plan copy = CopiedPlan.read(json);

        assertThat(copy.nodes()).isEqualTo(nodes);
        assertThat(copy.nodes().get(2).topology().processor()).isEqualTo(RICH.processor());
        assertThat(copy.policy()).isEqualTo("by node");
        assertThat(ranksOf(copy)).isEqualTo(ranksOf(plan));
        assertThat(json.objects("topologies")).hasSize(2);
        assertThat(json.objects("shares")).hasSize(3);
    }
}
