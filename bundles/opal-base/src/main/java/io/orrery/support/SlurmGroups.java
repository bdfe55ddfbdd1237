package io.orrery.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The groups of a heterogeneous Slurm job. Each is a job of its own, whose variables end in {@code _HET_GROUP_n}. */
public final class SlurmGroups {
    public static final String JOB_ID = "SLURM_JOB_ID";

    private SlurmGroups() {}

    /** Returns what the names of each group's variables end in. Any other job has one group, with an empty suffix. */
    public static List<String> suffixes(Map<String, String> environment) {
        var suffixes = new ArrayList<String>();
        boolean isOurs = false;
        for (String id; (id = environment.get(JOB_ID + suffix(suffixes.size()))) != null; ) {
            suffixes.add(suffix(suffixes.size()));
            isOurs |= id.equals(environment.get(JOB_ID));
        }
        // A job that was submitted from a heterogeneous one inherits that one's variables.
        return isOurs ? suffixes.subList(0, Math.min(suffixes.size(), statedSize(environment))) : List.of("");
    }

    private static int statedSize(Map<String, String> environment) {
        String size = environment.getOrDefault("SLURM_HET_SIZE", "");
        return Ranges.isNumber(size, 9) ? Math.max(1, Integer.parseInt(size)) : Integer.MAX_VALUE;
    }

    private static String suffix(int group) {
        return "_HET_GROUP_" + group;
    }
}
