package io.orrery.cli.jobline;

import io.orrery.support.Dialect;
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

    private static final String OBJECT = "(?i)(machine|board|numa|socket|package|core|hwthread|l\\d[diu]?cache)";
    private static final String DEVICE = "(?i)((gpu|ib|eth|en|hfi)\\d*|pci:[\\da-f:.]+)";

    private final TreeMap<Source, String> policies = new TreeMap<>();
    private final List<String> warnings = new ArrayList<>();

    /** The modifiers of --map-by, each with its colon. They apply even if another option's policy wins. */
    String modifiers = "";

    int cpusPerRank;

    String mappedAsTyped = "";

    /** Open MPI 5's {@code --rank-by fill} or {@code span}, which are about the object that is mapped to. */
    String rankOrder = "";

    void put(Source source, String policy) {
        String earlier = policies.put(source, policy);
        if (earlier != null && !earlier.equalsIgnoreCase(policy)) {
            warnings.add(source.option + " is given twice; the last one holds");
        }
    }

    /** Returns whether it is Hydra's OBJECT:COUNT, as in core:4. */
    static boolean isCounted(String value) {
        return value.contains(":") && value.matches("(" + OBJECT + "|" + DEVICE + "):\\d+");
    }

    private static boolean isHydras(String value) {
        return value.matches(OBJECT) || value.matches(DEVICE) || isCounted(value);
    }

    /**
     * Translates Hydra's -map-by, which does not choose nodes but only orders the bindings on a node. A value that only
     * Hydra has, such as core:4, keeps that meaning in any dialect.
     */
    private void settleHydrasWords(JobLine line, String binding) {
        boolean hydra = line.dialect == Dialect.HYDRA;
        if (!mappedAsTyped.isEmpty()
                && isHydras(mappedAsTyped)
                && isHydras(binding)
                && cpusPerRank == 0
                && (hydra || policies.containsKey(Source.TURNS) || isCounted(mappedAsTyped) || binding.matches(DEVICE))
                && mappedAsTyped.startsWith("gpu") == binding.startsWith("gpu")) {
            policies.remove(Source.MAP_BY);
            line.parameters.imply(VariableNames.HWLOC_BASE_BINDING_ORDER, mappedAsTyped);
        } else if (hydra
                && !mappedAsTyped.isEmpty()
                && cpusPerRank == 0
                && (mappedAsTyped.matches(OBJECT) || isCounted(mappedAsTyped))
                && binding.matches("(?i)none|rr|user:.*")) {
            policies.remove(Source.MAP_BY);
        } else if ((!hydra || !mappedAsTyped.isEmpty())
                && isCounted(binding)
                && binding.matches("(?i)(core|hwthread):.*|.*:1")) {
            // Beside Open MPI's mappings, core:4 is four CPUs for each rank.
            String[] words = binding.split(":");
            cpusPerRank = binding.matches("(?i)(core|hwthread):.*") ? JobOptions.count(words[1]) : cpusPerRank;
            line.parameters.values().put(VariableNames.HWLOC_BASE_BINDING_POLICY, words[0]);
        }
    }

    void applyTo(JobLine line) {
        String binding = line.parameters.values().getOrDefault(VariableNames.HWLOC_BASE_BINDING_POLICY, "none");
        settleHydrasWords(line, binding);
        String policy = policies.isEmpty() ? "" : policies.lastEntry().getValue();
        for (Map.Entry<Source, String> lost : policies.entrySet()) {
            // Hydra's -map-by changes nothing without a binding or if it equals it, so then it is lost without a
            // warning.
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
        // PE=N takes its CPUs from inside the mapped object, and one core has too few. So the default mapping is used.
        boolean outgrown = cpusPerRank > 1 && policy.matches("(?i)core|hwthread");
        String mapping = (outgrown ? "" : policy) + modifiers + (cpusPerRank > 0 ? ":PE=" + cpusPerRank : "");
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
