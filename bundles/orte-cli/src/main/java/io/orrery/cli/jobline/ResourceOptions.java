package io.orrery.cli.jobline;

import io.orrery.cli.options.Option;
import io.orrery.support.VariableNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The options for GPUs, memory and lists of CPUs, in Orrery's words and in those of Slurm, PALS, Hydra and Open MPI. Placement checks their values. */
final class ResourceOptions {
    private ResourceOptions() {}

    static List<Option<JobLine>> all() {
        return List.of(
                Option.of(
                        "--gpus-per-rank --gpus-per-task -gpus-per-proc N",
                        "Give each rank N GPUs of its own, and the cores beside them",
                        (line, words) -> gpusPerRank(line, words.get(0))),
                Option.of(
                        "--ranks-per-gpu --ntasks-per-gpu N",
                        "Let N ranks share each GPU",
                        (line, words) -> line.parameters.imply(
                                VariableNames.RMAPS_BASE_RANKS_PER_GPU,
                                Integer.toString(JobOptions.count(words.get(0))))),
                Option.of(
                        "--gpu-bind KIND",
                        "closest, none, or a list after map_gpu:, mask_gpu: or list:",
                        (line, words) -> set(line, VariableNames.RMAPS_BASE_GPU_BINDING, Option.nonEmpty(words))),
                JobOptions.value(
                        "--gpu-visibility own|first",
                        VariableNames.RMAPS_BASE_GPU_VISIBILITY,
                        "A rank sees its own GPUs, or all of the job's with its own first"),
                JobOptions.value(
                        "--memory SIZE",
                        VariableNames.RMAPS_BASE_MEMORY_PER_RANK,
                        "Place each rank where so much memory is left for it, such as 512M or 2G"),
                Option.of(
                        "--mem-bind -membind KIND",
                        "local, preferred, interleave, none, or a list of NUMA nodes",
                        (line, words) -> set(line, VariableNames.HWLOC_BASE_MEM_BINDING, Option.nonEmpty(words))),
                Option.of(
                        "--cpus-per-task N",
                        "Give each rank N CPUs, as --map-by :PE=N does",
                        (line, words) -> PolicySpellings.cpusPerRank(line, words.get(0))),
                JobOptions.value(
                        "--cpu-set --cpu-list LIST",
                        VariableNames.HWLOC_BASE_CPU_LIST,
                        "Use only these logical cores of each node"),
                Option.of(
                        "--cpu-bind KIND",
                        "An object, depth, or a list after list:, mask:, map_cpu: or mask_cpu:",
                        (line, words) -> cpuBind(line, Option.nonEmpty(words))),
                Option.of(
                        "--rank-env torch|slurm",
                        "Also set that launcher's variables for each rank",
                        (line, words) ->
                                line.parameters.append(VariableNames.ODLS_BASE_RANK_ENV, Option.nonEmpty(words), ",")),
                Option.<JobLine>of("-gpu-subdevs-per-proc N", "Give each rank N tiles", (line, words) -> {
                            gpusPerRank(line, words.get(0));
                            line.parameters.imply(VariableNames.RMAPS_BASE_GPU_TILES, "true");
                        })
                        .unlisted(),
                Option.<JobLine>of("--tres-bind gres/gpu:KIND", "The same as --gpu-bind", (line, words) -> {
                            if (!words.get(0).startsWith("gres/gpu:")) {
                                throw new IllegalArgumentException("only GPUs can be bound");
                            }
                            set(
                                    line,
                                    VariableNames.RMAPS_BASE_GPU_BINDING,
                                    words.get(0).substring("gres/gpu:".length()));
                        })
                        .unlisted());
    }

    /** Hydra's AUTO does nothing, and Slurm's count may follow a type. */
    private static void gpusPerRank(JobLine line, String value) {
        if (value.contains(":")) {
            line.warn("ignored the type in '" + value + "': ranks get the GPUs that their node was given");
        }
        if (!value.equalsIgnoreCase("auto")) {
            line.parameters.imply(
                    VariableNames.RMAPS_BASE_GPUS_PER_RANK,
                    Integer.toString(Option.number(value.substring(value.indexOf(':') + 1), 0, 1024)));
        }
    }

    private static void set(JobLine line, String variable, String value) {
        String kind = withoutVerbosity(line, value);
        if (!kind.isEmpty()) {
            line.parameters.imply(variable, kind);
        }
    }

    private static void cpuBind(JobLine line, String value) {
        String kind = withoutVerbosity(line, value);
        Map<String, String> objects = Map.of(
                "thread",
                "hwthread",
                "threads",
                "hwthread",
                "cores",
                "core",
                "sockets",
                "socket",
                "ldoms",
                "numa",
                "no",
                "none",
                "rank",
                "rr");
        if (!kind.isEmpty()) {
            PolicySpellings.bindTo(line, objects.getOrDefault(kind.toLowerCase(Locale.ROOT), kind));
        }
    }

    /** Slurm and PALS let a kind begin with verbose or quiet. */
    private static String withoutVerbosity(JobLine line, String value) {
        String kind = value.replaceFirst("(?i)^(v|verbose|q|quiet)(,|$)", "");
        if (!kind.equals(value) && Character.toLowerCase(value.charAt(0)) == 'v') {
            line.parameters.imply(VariableNames.HWLOC_BASE_REPORT_BINDINGS, "true");
        }
        return kind;
    }
}
