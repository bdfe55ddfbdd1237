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
    private static final String BY_CPU_LIST =
            "lists of CPUs are not supported here; give each rank its CPUs with --rankfile";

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
        List<String> words = withoutSwitches(line, value);
        if (words.get(0).equalsIgnoreCase("rankfile")) {
            if (words.size() != 2 || !words.get(1).toLowerCase(Locale.ROOT).startsWith("file=")) {
                throw new IllegalArgumentException("write rankfile:file=PATH");
            }
            line.parameters.imply(
                    VariableNames.RMAPS_RANK_FILE_PATH, words.get(1).substring("file=".length()));
            return;
        }
        if (isCounted(words)) {
            line.mapping.stride = JobOptions.count(words.remove(1));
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

    /** Hydra's core:4 is four cores for each rank. */
    private static boolean isCounted(List<String> words) {
        return words.size() == 2 && words.get(1).matches("\\d+") && words.get(0).matches("(?i)core|hwthread");
    }

    static void bindTo(JobLine line, String value) {
        List<String> words = withoutSwitches(line, value);
        if (isCounted(words)) {
            cpusPerRank(line, words.remove(1));
        }
        line.parameters.imply(BIND_TO, words.get(0).equalsIgnoreCase("rr") ? "hwthread" : String.join(":", words));
    }

    /** PALS's {@code --cpu-bind}. */
    static void cpuBind(JobLine line, String value) {
        String kind = value.toLowerCase(Locale.ROOT);
        if (kind.startsWith("verbose")) {
            line.parameters.imply(VariableNames.HWLOC_BASE_REPORT_BINDINGS, "true");
            kind = kind.replaceFirst("verbose,?", "");
        }
        if (!kind.isEmpty()) {
            bindTo(line, kind.matches("depth|thread") ? "hwthread" : kind);
        }
    }

    static void cpusPerRank(JobLine line, String count) {
        line.mapping.cpusPerRank = JobOptions.count(count);
    }

    private static List<String> withoutSwitches(JobLine line, String value) {
        if (value.matches("(?i)(user|list|mask|pe-list)[:=].*|.*:pe-list=.*")) {
            throw new IllegalArgumentException(BY_CPU_LIST);
        }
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
        // Hydra's socket:1 is one socket.
        if (words.size() == 2
                && words.get(1).equals("1")
                && words.get(0).matches("(?i)socket|package|numa|l[123]cache")) {
            words.remove(1);
        }
        return words;
    }
}
