package io.orrery.placement.policy;

import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.MemoryPolicy;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;

/**
 * What a job's variables say about the resources of each of its nodes, beyond mapping and binding.
 *
 * @param cpuPool the logical indexes of the only CPUs that it may use, in the order given; none for all
 * @param sharesNodes whether other jobs may come, for which the cores beside the GPUs that it leaves are left too
 */
public record Resources(
        GpuPolicy gpus, MemoryBinding memory, MemoryNeed memoryNeed, List<Integer> cpuPool, boolean sharesNodes) {
    public static final Resources NONE =
            new Resources(GpuPolicy.NONE, MemoryBinding.NONE, MemoryNeed.NONE, List.of(), false);

    private static final Variable<MemoryBinding> MEMORY = Variable.of(
                    VariableNames.HWLOC_BASE_MEM_BINDING,
                    ValueType.parsedBy(MemoryBinding.SYNTAX, MemoryBinding::parse),
                    MemoryBinding.NONE,
                    "--mem-bind")
            .atLevel(1);
    private static final Variable<String> CPU_POOL = Variable.of(
                    VariableNames.HWLOC_BASE_CPU_LIST,
                    ValueType.parsedBy("logical CPUs, such as 0,2-5", Resources::checked),
                    "",
                    "--cpu-set: the only CPUs of each node that the job may use")
            .withSynonym("hwloc_base_cpu_set")
            .atLevel(2);

    static List<Variable<?>> variables() {
        var variables = new ArrayList<>(GpuPolicy.VARIABLES);
        variables.addAll(List.of(MEMORY, MemoryNeed.PER_RANK, CPU_POOL));
        return variables;
    }

    private static String checked(String list) {
        poolOf(list);
        return list;
    }

    private static List<Integer> poolOf(String list) {
        return list.isEmpty()
                ? List.of()
                : ItemLists.oneEach(list).stream().map(one -> one.nextSetBit(0)).toList();
    }

    static Resources of(Settings settings, Mapping mapping, boolean sharesNodes) {
        return new Resources(
                GpuPolicy.of(settings, mapping),
                settings.get(MEMORY),
                new MemoryNeed(settings.get(MemoryNeed.PER_RANK).bytes(), false),
                poolOf(settings.get(CPU_POOL)),
                sharesNodes);
    }

    Resources staged() {
        return new Resources(gpus, memory, new MemoryNeed(memoryNeed.perRank(), true), cpuPool, sharesNodes);
    }

    /** Returns whether a rank gets nothing but CPUs, and any of them. */
    public boolean isPlain() {
        return gpus.dealing() == GpuPolicy.Dealing.NONE
                && memory.mode() == MemoryPolicy.Mode.INHERITED
                && cpuPool.isEmpty();
    }
}
