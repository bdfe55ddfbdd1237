package io.orrery.api;

import io.orrery.support.ByteSize;
import io.orrery.support.Ranges;
import io.orrery.support.VariableNames;
import io.orrery.topo.CpuSet;
import io.orrery.topo.Level;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's ranks go and what each is given, as typed values. Each stands for the option of {@code orrery run} that it names, and sets the same variable.
 * Immutable: each {@code with} method returns a copy.
 */
public final class PlacementSpec {
    /** Which GPUs a rank sees. Later releases may add to these enums. */
    public enum GpuVisibility {
        OWN,
        /** All of the job's on its node, with its own first. */
        OWN_FIRST
    }

    /** Where a rank's memory comes from. */
    public enum Memory {
        /** Only from the NUMA nodes of its CPUs. */
        LOCAL,
        /** From there while there is room. */
        PREFERRED,
        /** From all NUMA nodes in turn. */
        INTERLEAVE,
        NONE
    }

    /** Another launcher, whose variables the ranks get too. */
    public enum RankEnvironment {
        TORCH,
        SLURM
    }

    private final String mapping;
    private final int cpusPerRank;
    private final Map<String, String> others;

    private PlacementSpec(String mapping, int cpusPerRank, Map<String, String> others) {
        this.mapping = mapping;
        this.cpusPerRank = cpusPerRank;
        this.others = others;
    }

    private static PlacementSpec mappedBy(String mapping) {
        return new PlacementSpec(mapping, 0, Map.of());
    }

    /** Leaves the mapping to the defaults. */
    public static PlacementSpec byDefault() {
        return mappedBy("");
    }

    /** {@code --map-by auto}: shares out each node's cores and GPUs. */
    public static PlacementSpec auto() {
        return mappedBy("auto");
    }

    public static PlacementSpec bySlot() {
        return mappedBy("slot");
    }

    public static PlacementSpec byNode() {
        return mappedBy("node");
    }

    /** {@code --map-by OBJECT}. */
    public static PlacementSpec by(Level object) {
        return mappedBy(object.keyword());
    }

    /** {@code --map-by ppr:N:OBJECT}. The board stands for the node. */
    public static PlacementSpec perObject(int ranks, Level object) {
        return mappedBy("ppr:" + positive(ranks) + ":" + object.keyword());
    }

    /** {@code --map-by ppr:N:gpu}. */
    public static PlacementSpec perGpu(int ranks) {
        return mappedBy("ppr:" + positive(ranks) + ":gpu");
    }

    /** {@code --cpus-per-task}. */
    public PlacementSpec withCpusPerRank(int count) {
        return new PlacementSpec(mapping, positive(count), others);
    }

    /** {@code --bind-to OBJECT}. */
    public PlacementSpec withBinding(Level object) {
        return with(VariableNames.HWLOC_BASE_BINDING_POLICY, object.keyword());
    }

    /** {@code --bind-to none}. */
    public PlacementSpec withoutBinding() {
        return with(VariableNames.HWLOC_BASE_BINDING_POLICY, "none");
    }

    /** {@code --cpu-bind list:}: the CPUs of each rank of a node. A short list starts again. */
    public PlacementSpec withCpus(List<CpuSet> byLocalRank) {
        return with(
                VariableNames.HWLOC_BASE_BINDING_POLICY,
                list(byLocalRank.stream().map(CpuSet::toString)));
    }

    /** {@code --gpus-per-rank}; 0 hides all. */
    public PlacementSpec withGpusPerRank(int count) {
        return with(VariableNames.RMAPS_BASE_GPUS_PER_RANK, Integer.toString(count == 0 ? 0 : positive(count)));
    }

    /** {@code --ranks-per-gpu}. */
    public PlacementSpec withRanksPerGpu(int count) {
        return with(VariableNames.RMAPS_BASE_RANKS_PER_GPU, Integer.toString(positive(count)));
    }

    /** Makes each tile of an Intel GPU count as a GPU. */
    public PlacementSpec withGpuTiles() {
        return with(VariableNames.RMAPS_BASE_GPU_TILES, "true");
    }

    /** {@code --gpu-bind closest}. */
    public PlacementSpec withClosestGpus() {
        return with(VariableNames.RMAPS_BASE_GPU_BINDING, "closest");
    }

    /** {@code --gpu-bind list:}: for each rank of a node, positions among that node's GPUs. */
    public PlacementSpec withGpus(List<BitSet> byLocalRank) {
        return with(
                VariableNames.RMAPS_BASE_GPU_BINDING, list(byLocalRank.stream().map(Ranges::format)));
    }

    /** {@code --gpu-visibility}. */
    public PlacementSpec withGpuVisibility(GpuVisibility visibility) {
        return with(
                VariableNames.RMAPS_BASE_GPU_VISIBILITY,
                switch (visibility) {
                    case OWN -> "own";
                    case OWN_FIRST -> "first";
                });
    }

    /**
     * {@code --memory}: the bytes that each rank needs. They are counted against its node's, so that jobs side by side fit. Nothing
     * stops a rank that uses more. 0 counts none.
     */
    public PlacementSpec withMemoryPerRank(long bytes) {
        return with(VariableNames.RMAPS_BASE_MEMORY_PER_RANK, new ByteSize(bytes).toString());
    }

    /** {@code --mem-bind}. */
    public PlacementSpec withMemory(Memory kind) {
        return with(VariableNames.HWLOC_BASE_MEM_BINDING, kind.name().toLowerCase(Locale.ROOT));
    }

    /** {@code --mem-bind list:}: for each rank of a node, the operating system's numbers of NUMA nodes. */
    public PlacementSpec withMemoryNodes(List<BitSet> byLocalRank) {
        return with(
                VariableNames.HWLOC_BASE_MEM_BINDING, list(byLocalRank.stream().map(Ranges::format)));
    }

    /** {@code --oversubscribe}. */
    public PlacementSpec withOversubscription() {
        return with(VariableNames.RMAPS_BASE_OVERSUBSCRIBE, "true");
    }

    /** {@code --rank-env}. Several add up. */
    public PlacementSpec withRankEnvironment(RankEnvironment launcher) {
        String earlier = others.getOrDefault(VariableNames.ODLS_BASE_RANK_ENV, "");
        return with(
                VariableNames.ODLS_BASE_RANK_ENV,
                earlier + (earlier.isEmpty() ? "" : ",") + launcher.name().toLowerCase(Locale.ROOT));
    }

    /** Returns the MCA variables that it stands for. */
    public Map<String, String> parameters() {
        String mapBy = mapping + (cpusPerRank > 0 ? ":PE=" + cpusPerRank : "");
        return mapBy.isEmpty() ? others : Program.plus(others, VariableNames.RMAPS_BASE_MAPPING_POLICY, mapBy);
    }

    private PlacementSpec with(String variable, String value) {
        return new PlacementSpec(mapping, cpusPerRank, Program.plus(others, variable, value));
    }

    private static int positive(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("a count must be at least 1, got " + count);
        }
        return count;
    }

    private static String list(Stream<String> items) {
        List<String> all = items.toList();
        if (all.isEmpty() || all.contains("")) {
            throw new IllegalArgumentException("a list needs an item, and no item may be empty");
        }
        return "list:" + String.join(":", all);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PlacementSpec spec && parameters().equals(spec.parameters());
    }

    @Override
    public int hashCode() {
        return parameters().hashCode();
    }

    @Override
    public String toString() {
        return parameters().toString();
    }
}
