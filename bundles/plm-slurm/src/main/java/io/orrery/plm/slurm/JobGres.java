package io.orrery.plm.slurm;

import io.orrery.base.RawText;
import io.orrery.mca.Settings;
import io.orrery.support.Programs;
import io.orrery.support.SlurmGroups;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The generic resources (GRES) of a job, or of one group of a heterogeneous one, and how a step gets them all.
 *
 * <p>A step that names none inherits the job's request. That is right for a count per node. With {@code --gpus-per-task}
 * a daemon would get one task's share, with {@code --gpus} the step is refused, and with {@code --ntasks-per-gpu} it
 * gets none. Before 23.11, srun has no option for "all". But a count per socket keeps the job's request out, and is
 * not applied to steps, which leaves the step each node's whole share, however uneven.
 *
 * @param perNode what the job has asked for on each node, as {@code --gres} takes it
 */
record JobGres(boolean hasGpus, List<String> perNode) {
    private static final JobGres NONE = new JobGres(false, List.of());
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Pattern GPU = Pattern.compile("gpu([:=(].*)?");
    private static final List<String> UNEVEN_REQUESTS =
            List.of("SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_GPUS_PER_SOCKET", "SLURM_NTASKS_PER_GPU");

    /**
     * Returns the resources of each group. Slurm's variables do not name them all, so scontrol is asked too, but only
     * about a job that may have GPUs.
     */
    static List<JobGres> of(Settings settings, List<String> groupSuffixes) {
        Map<String, String> environment = settings.environment();
        boolean mayHaveGpus =
                groupSuffixes.size() > 1 || environment.entrySet().stream().anyMatch(JobGres::speaksOfGpus);
        String description = mayHaveGpus ? describe(settings, idOf(environment, groupSuffixes.get(0))) : "";
        return groupSuffixes.stream()
                .map(suffix ->
                        parse(description, idOf(environment, suffix)).orElseGet(() -> guess(environment, suffix)))
                .toList();
    }

    private static boolean speaksOfGpus(Map.Entry<String, String> variable) {
        String name = variable.getKey();
        return name.startsWith("SLURM_")
                && (name.contains("GPU")
                        || (name.contains("RES") && variable.getValue().contains("gpu")));
    }

    private static String idOf(Map<String, String> environment, String suffix) {
        return environment.getOrDefault(SlurmGroups.JOB_ID + suffix, environment.getOrDefault("SLURM_JOBID", ""));
    }

    /** Returns a line for the job and for each that belongs with it; nothing if scontrol does not answer. */
    private static String describe(Settings settings, String job) {
        Optional<Path> scontrol = Programs.find("scontrol", settings.environment(), settings.directory());
        if (scontrol.isEmpty()) {
            return "";
        }
        var builder = new ProcessBuilder(scontrol.get().toString(), "--details", "--oneliner", "show", "job", job)
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().putAll(settings.environment());
        try {
            Process process = builder.start();
            var unused = process.onExit()
                    .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .exceptionally(late -> process.destroyForcibly());
            try (InputStream out = process.getInputStream()) {
                return RawText.decode(out.readAllBytes());
            }
        } catch (IOException e) {
            return "";
        }
    }

    /** Finds a job in what {@code scontrol --details --oneliner show job} prints. */
    static Optional<JobGres> parse(String description, String job) {
        return description
                .lines()
                .filter(line -> line.startsWith("JobId=" + job + " "))
                .findFirst()
                .map(line -> new JobGres(
                        items(line, "(JOB_)?GRES").stream().anyMatch(GPU.asMatchPredicate()),
                        items(line, "TresPerNode")));
    }

    /** Releases write an item as {@code gpu:2}, {@code gres:gpu:2} or {@code gres/gpu:2}. */
    private static List<String> items(String line, String field) {
        return Pattern.compile(" " + field + "=(?<list>\\S+)")
                .matcher(line)
                .results()
                .flatMap(match -> Stream.of(match.group(match.groupCount()).split(",")))
                .map(item -> item.replaceFirst("^gres[:/]", ""))
                .toList();
    }

    private static JobGres guess(Map<String, String> environment, String suffix) {
        boolean asked = UNEVEN_REQUESTS.stream()
                .anyMatch(name -> environment.getOrDefault(name + suffix, "").matches("(.*:)?[1-9]\\d*"));
        return asked ? new JobGres(true, List.of()) : NONE;
    }

    /** Returns the variables that make srun ask for all the resources. The option --gpus-per-socket would print a warning. */
    Map<String, String> stepVariables() {
        if (!hasGpus || perNode.stream().anyMatch(GPU.asMatchPredicate())) {
            return Map.of();
        }
        return perNode.isEmpty()
                ? Map.of("SLURM_GPUS_PER_SOCKET", "1")
                : Map.of("SLURM_GPUS_PER_SOCKET", "1", "SLURM_GRES", String.join(",", perNode));
    }
}
