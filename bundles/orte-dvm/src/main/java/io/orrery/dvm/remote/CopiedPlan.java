package io.orrery.dvm.remote;

import static java.util.Objects.requireNonNull;

import io.orrery.api.Plan;
import io.orrery.support.json.JsonObject;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Topology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A plan that was made in another process. Most nodes have the same hardware and give their ranks the same shares, so each of those travels once. */
final class CopiedPlan implements Plan {
    /** What a rank runs and holds on its node. */
    private record Share(int program, CpuSet cpus, List<String> gpus, BitSet memory) {
        JsonObject toJson() {
            return new JsonObject()
                    .put("program", program)
                    .put("cpus", cpus.toString())
                    .put("gpus", gpus)
                    .put("memory", memory.stream().boxed().toList());
        }

        static Share fromJson(JsonObject json) {
            var memory = new BitSet();
            json.integers("memory").forEach(memory::set);
            return new Share(json.integer("program"), CpuSet.parse(json.text("cpus")), json.texts("gpus"), memory);
        }
    }

    private final List<Plan.Node> nodes;
    private final List<Integer> nodeOfRank;
    private final List<Share> shareOfRank;
    private final String policy;

    private CopiedPlan(List<Plan.Node> nodes, List<Integer> nodeOfRank, List<Share> shareOfRank, String policy) {
        this.nodes = nodes;
        this.nodeOfRank = nodeOfRank;
        this.shareOfRank = shareOfRank;
        this.policy = policy;
    }

    static JsonObject write(Plan plan) {
        var topologies = new LinkedHashMap<Topology, Integer>();
        var nodes = new ArrayList<JsonObject>();
        for (Plan.Node node : plan.nodes()) {
            nodes.add(new JsonObject()
                    .put("name", node.name())
                    .put("slots", node.slots())
                    .put("max_slots", node.maxSlots())
                    .put("topology", indexOf(node.topology(), topologies)));
        }
        var shares = new LinkedHashMap<Share, Integer>();
        var shareOfRank = new ArrayList<Integer>();
        for (int rank = 0; rank < plan.size(); rank++) {
            shareOfRank.add(indexOf(
                    new Share(plan.programOf(rank), plan.cpusOf(rank), plan.gpusOf(rank), plan.memoryOf(rank)),
                    shares));
        }
        return new JsonObject()
                .put("policy", plan.policy())
                .put(
                        "topologies",
                        topologies.keySet().stream().map(TopologyJson::write).toList())
                .put("nodes", nodes)
                .put("shares", shares.keySet().stream().map(Share::toJson).toList())
                .put(
                        "node_of_rank",
                        IntStream.range(0, plan.size())
                                .map(plan::nodeOf)
                                .boxed()
                                .toList())
                .put("share_of_rank", shareOfRank);
    }

    private static <T> int indexOf(T value, Map<T, Integer> seen) {
        seen.putIfAbsent(value, seen.size());
        return requireNonNull(seen.get(value));
    }

    static Plan read(JsonObject json) {
        List<Topology> topologies =
                json.objects("topologies").stream().map(TopologyJson::read).toList();
        List<Share> shares =
                json.objects("shares").stream().map(Share::fromJson).toList();
        return new CopiedPlan(
                json.objects("nodes").stream()
                        .map(node -> new Plan.Node(
                                node.text("name"),
                                node.integer("slots"),
                                node.integer("max_slots"),
                                topologies.get(node.integer("topology"))))
                        .toList(),
                json.integers("node_of_rank"),
                json.integers("share_of_rank").stream().map(shares::get).toList(),
                json.text("policy"));
    }

    @Override
    public List<Plan.Node> nodes() {
        return nodes;
    }

    @Override
    public int size() {
        return nodeOfRank.size();
    }

    @Override
    public int nodeOf(int rank) {
        return nodeOfRank.get(rank);
    }

    @Override
    public int programOf(int rank) {
        return shareOfRank.get(rank).program();
    }

    @Override
    public CpuSet cpusOf(int rank) {
        return shareOfRank.get(rank).cpus();
    }

    @Override
    public List<String> gpusOf(int rank) {
        return shareOfRank.get(rank).gpus();
    }

    @Override
    public BitSet memoryOf(int rank) {
        return (BitSet) shareOfRank.get(rank).memory().clone();
    }

    @Override
    public String policy() {
        return policy;
    }
}
