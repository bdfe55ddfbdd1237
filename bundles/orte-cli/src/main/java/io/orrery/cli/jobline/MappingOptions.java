package io.orrery.cli.jobline;

import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Makes one mapping policy of all the options that say something about it. Scripts often give several. */
final class MappingOptions {
    /** Weakest first, as Open MPI 4 and Hydra choose among them. */
    enum Source {
        OLD_FLAG("--bynode or its like"),
        PER_SOCKET("--npersocket"),
        PER_NODE("--npernode"),
        ONE_PER_NODE("--pernode"),
        MAP_BY("--map-by"),
        TURNS("-ppn");

        private final String option;

        Source(String option) {
            this.option = option;
        }
    }

    private final TreeMap<Source, String> policies = new TreeMap<>();
    private final List<String> warnings = new ArrayList<>();

    /** Those of --map-by, each with its colon. They hold whichever policy does. */
    String modifiers = "";

    int cpusPerRank;

    /** The N of Hydra's {@code -map-by core:N}. */
    int stride;

    /** Open MPI 5's {@code --rank-by fill} or {@code span}, which are about the object that is mapped to. */
    String rankOrder = "";

    void put(Source source, String policy) {
        String earlier = policies.put(source, policy);
        if (earlier != null && !earlier.equalsIgnoreCase(policy)) {
            warnings.add(source.option + " is given twice; the last one holds");
        }
    }

    void applyTo(JobLine line) {
        String binding = line.parameters.values().getOrDefault(VariableNames.HWLOC_BASE_BINDING_POLICY, "none");
        String policy = policies.isEmpty() ? "" : policies.lastEntry().getValue();
        for (Map.Entry<Source, String> lost : policies.entrySet()) {
            // To Hydra, -map-by only orders the bindings on a node, and follows -bind-to by default.
            boolean idle = lost.getKey() == Source.MAP_BY
                    && (binding.equals("none") || binding.equalsIgnoreCase(lost.getValue()));
            if (!lost.getValue().equalsIgnoreCase(policy) && !idle) {
                warnings.add(
                        "ignored " + lost.getKey().option + ": " + policies.lastKey().option + " decides the mapping");
            }
        }
        for (String warning : warnings) {
            line.warn(warning);
        }
        int cpus = cpusPerRank > 0 || binding.equals("none") ? cpusPerRank : stride;
        // Hydra counts cores beyond the one that a rank is mapped to, and PE=N stays within the object.
        boolean outgrown = cpus > 1 && policy.matches("(?i)core|hwthread");
        String mapping = (outgrown ? "" : policy) + modifiers + (cpus > 0 ? ":PE=" + cpus : "");
        if (!mapping.isEmpty()) {
            line.parameters.imply(VariableNames.RMAPS_BASE_MAPPING_POLICY, mapping);
        }
        if (!rankOrder.isEmpty()) {
            String object = policy.isEmpty()
                    ? "core"
                    : policy.replaceFirst("(?i)^ppr:\\d+:", "").split(":", 2)[0];
            boolean wholeNodes = object.matches("(?i)slot|node|seq|round");
            line.parameters.imply(
                    VariableNames.RMAPS_BASE_RANKING_POLICY, (wholeNodes ? "board" : object) + ":" + rankOrder);
        }
    }
}
