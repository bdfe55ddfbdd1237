package io.orrery.cli.jobline;

import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Translates other launchers' words for mapping and binding. Other words pass unchanged, and placement checks them. */
final class PolicySpellings {
    private static final String BIND_TO = VariableNames.HWLOC_BASE_BINDING_POLICY;

    /** Open MPI 5's modifiers that are variables of their own here. */
    private static final Map<String, String> SWITCHES = Map.of(
            "hwtcpus",
            VariableNames.HWLOC_BASE_USE_HWTHREADS_AS_CPUS,
            "nolocal",
            VariableNames.RMAPS_BASE_NO_SCHEDULE_LOCAL,
            "display",
            VariableNames.RMAPS_BASE_DISPLAY_MAP,
            "report",
            VariableNames.HWLOC_BASE_REPORT_BINDINGS,
            "donotlaunch",
            VariableNames.ORTE_DO_NOT_LAUNCH);

    /** Open MPI 5's modifiers that ask for what Orrery does anyway. */
    private static final Set<String> USUAL = Set.of("inherit", "ordered", "no-overload");

    private PolicySpellings() {}

    static void mapBy(JobLine line, String value) {
        line.mapping.mappedAsTyped = value;
        List<String> words = withoutSwitches(
                line, value.toLowerCase(Locale.ROOT).contains("pe-list=") ? withoutPool(line, value) : value);
        if (words.get(0).equalsIgnoreCase("rankfile")) {
            if (words.size() != 2 || !words.get(1).toLowerCase(Locale.ROOT).startsWith("file=")) {
                throw new IllegalArgumentException("write rankfile:file=PATH");
            }
            line.parameters.imply(
                    VariableNames.RMAPS_RANK_FILE_PATH, words.get(1).substring("file=".length()));
            return;
        }
        if (words.size() == 2 && MappingOptions.isCounted(value)) {
            words.remove(1);
        }
        var policy = new StringJoiner(":");
        var modifiers = new StringBuilder();
        for (String word : String.join(":", words).split("[:,]", -1)) {
            if (word.contains("=") || word.toLowerCase(Locale.ROOT).contains("oversub")) {
                modifiers.append(':').append(word);
            } else {
                policy.add(word);
            }
        }
        line.mapping.modifiers = modifiers.toString();
        // Hydra's none and rr leave the order to -bind-to.
        if (!List.of("", "none", "rr").contains(policy.toString())) {
            line.mapping.put(MappingOptions.Source.MAP_BY, policy.toString());
        }
    }

    static void rankBy(JobLine line, String value) {
        boolean onlyOrder = value.equalsIgnoreCase("fill") || value.equalsIgnoreCase("span");
        line.mapping.rankOrder = onlyOrder ? value : "";
        if (!onlyOrder) {
            line.parameters.imply(VariableNames.RMAPS_BASE_RANKING_POLICY, value);
        }
    }

    /** Open MPI 5's {@code pe-list=0,2-5}, which may be {@code ordered}. */
    private static String withoutPool(JobLine line, String value) {
        var rest = new StringJoiner(":");
        for (String word : value.split(":", -1)) {
            if (word.toLowerCase(Locale.ROOT).startsWith("pe-list=")) {
                line.parameters.imply(VariableNames.HWLOC_BASE_CPU_LIST, word.substring("pe-list=".length()));
                rest.add(rest.length() == 0 ? "slot" : "inherit");
            } else {
                if (word.equalsIgnoreCase("ordered")) {
                    line.parameters.imply(BIND_TO, "cpu-list:ordered");
                }
                rest.add(word);
            }
        }
        return rest.toString();
    }

    static void bindTo(JobLine line, String value) {
        line.parameters.imply(
                BIND_TO,
                value.equalsIgnoreCase("cpu-list:ordered") || MappingOptions.isCounted(value)
                        ? value
                        : String.join(":", withoutSwitches(line, value)));
    }

    static void cpusPerRank(JobLine line, String count) {
        line.mapping.cpusPerRank = JobOptions.count(count);
    }

    private static List<String> withoutSwitches(JobLine line, String value) {

        var words = new ArrayList<String>();
        for (String word : value.split(":", -1)) {
            String name = word.toLowerCase(Locale.ROOT);
            if (!words.isEmpty() && SWITCHES.containsKey(name)) {
                line.parameters.imply(SWITCHES.get(name), "true");
            } else if (!words.isEmpty() && name.equals("corecpus")) {
                line.parameters.imply(VariableNames.HWLOC_BASE_USE_HWTHREADS_AS_CPUS, "false");
            } else if (words.isEmpty()) {
                words.add(
                        name.equals("machine")
                                ? "board"
                                : name.equals("numanode")
                                        ? "numa"
                                        : word.replaceFirst("(?i)^(l[123])[diu]cache$", "$1cache"));
            } else if (!USUAL.contains(name)) {
                words.add(word);
            }
        }

        return words;
    }
}
