package io.orrery.support;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Tells which scheduler's job a process is in. {@code libexec/client.c} must give the same answers. */
public final class BatchJobs {
    private BatchJobs() {}

    /**
     * Returns a word such as {@code slurm-4711}, or {@code lsf-4711_3} for an element of an array. It is empty outside
     * any job. Slurm comes first, because its wrappers set the other schedulers' variables too.
     */
    public static String allocationOf(Map<String, String> environment) {
        UnaryOperator<String> value = name -> environment.getOrDefault(name, "");
        for (String name : List.of("SLURM_JOB_ID", "SLURM_JOBID")) {
            if (!value.apply(name).isEmpty()) {
                return word("slurm", value.apply(name), "");
            }
        }
        if (!value.apply("PBS_JOBID").isEmpty()) {
            return word("pbs", value.apply("PBS_JOBID"), "");
        }
        if (!value.apply("LSB_JOBID").isEmpty()) {
            return word("lsf", value.apply("LSB_JOBID"), value.apply("LSB_JOBINDEX"));
        }
        // Other programs set JOB_ID as well.
        boolean gridEngine = !value.apply("SGE_ROOT").isEmpty()
                || !value.apply("PE_HOSTFILE").isEmpty();
        return gridEngine && !value.apply("JOB_ID").isEmpty()
                ? word("sge", value.apply("JOB_ID"), value.apply("SGE_TASK_ID"))
                : "";
    }

    /** @param index the job's place in an array. Outside one, LSF gives 0 and Grid Engine "undefined". */
    private static String word(String scheduler, String id, String index) {
        return scheduler + "-" + plain(id) + (index.matches("(?s)[1-9].*") ? "_" + plain(index) : "");
    }

    /** Turns PBS's {@code 4711[3].server} into {@code 4711_3}, which needs no quotes in a shell. */
    private static String plain(String id) {
        return id.replaceFirst("(?s)\\..*", "").replaceAll("[\\[-]", "_").replaceAll("\\W", "");
    }
}
