package io.orrery.head.settings;

import io.orrery.api.Hosts;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.placement.policy.Binding;
import io.orrery.placement.policy.Mapping;
import io.orrery.placement.policy.Policy;
import io.orrery.placement.policy.Ranking;
import io.orrery.support.VariableNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Reads the info of a spawn: the keys of the MPI standard, of Open MPI and of Hydra. Any other gets a warning. */
final class SpawnInfo {
    /** The keys that apply to all programs of a spawn, and only set a variable to true or false. */
    private static final Map<String, String> FLAGS = Map.of(
            "display_map", VariableNames.RMAPS_BASE_DISPLAY_MAP,
            "report_bindings", VariableNames.HWLOC_BASE_REPORT_BINDINGS,
            "ompi_preload_binary", VariableNames.ORTE_PRELOAD_BINARIES);

    /** Open MPI 5's modifiers that are variables of their own here. */
    private static final Map<String, String> SWITCHES = Map.of(
            "hwtcpus", VariableNames.HWLOC_BASE_USE_HWTHREADS_AS_CPUS,
            "nolocal", VariableNames.RMAPS_BASE_NO_SCHEDULE_LOCAL,
            "display", VariableNames.RMAPS_BASE_DISPLAY_MAP,
            "report", VariableNames.HWLOC_BASE_REPORT_BINDINGS);

    /** The programs, with what their own keys say. */
    final List<Program> programs = new ArrayList<>();

    /** The hosts that {@code add-host} and {@code add-hostfile} name. */
    final List<Hosts> added = new ArrayList<>();

    private final Map<String, String> forAll = new TreeMap<>();
    private Settings settings;
    private boolean choosesMapping;

    /** @throws ProblemException if a value is invalid */
    SpawnInfo(Settings parent, List<Program> given, List<Map<String, String>> info) {
        settings = parent;
        for (int i = 0; i < given.size(); i++) {
            readProgram(given.get(i), new TreeMap<>(info.get(i)));
        }
        readMapping();
        forAll.forEach((key, value) -> checked(key, value, () -> read(key, value)));
    }

    /** Returns the parent's, with what the keys change. */
    Settings settings() {
        return settings;
    }

    /** Returns whether the mapping is the spawn's own, and not its parent's. */
    boolean choosesMapping() {
        return choosesMapping;
    }

    private void readProgram(Program given, Map<String, String> keys) {
        var named = new Hosts(take(keys, "host", "hosts"), take(keys, "hostfile", "machinefile"));
        var more = new Hosts(take(keys, "add-host"), take(keys, "add-hostfile"));
        Program program = given;
        if (!more.isAny()) {
            added.add(more);
            // In a wish, the list would filter the file.
            program = program.withHosts(more.file().isEmpty() || more.list().isEmpty() ? more : Hosts.ANY);
        }
        if (!named.isAny()) {
            program = program.withHosts(named);
        }
        String directory = take(keys, "wdir");
        String path = take(keys, "path");
        try {
            program = directory.isEmpty() ? program : program.withDirectory(directory);
            programs.add(path.isEmpty() ? program : program.withVariable("PATH", path));
        } catch (IllegalArgumentException e) {
            throw invalid("wdir or path", e);
        }
        keys.forEach((key, value) -> {
            String first = forAll.putIfAbsent(key, value);
            if (first != null && !first.equals(value)) {
                ignore(key + "=" + value, "it applies to all programs of the spawn, and '" + first + "' came first");
            }
        });
    }

    /** Removes the keys, and returns the first one's value that is not empty. */
    private static String take(Map<String, String> keys, String... names) {
        String found = "";
        for (String name : names) {
            String value = Objects.requireNonNullElse(keys.remove(name), "");
            found = found.isEmpty() ? value : found;
        }
        return found;
    }

    /** The first of these keys decides, as among the options of the same names. */
    private void readMapping() {
        for (String key : List.of("map_by", "ppr", "pernode", "npernode")) {
            String value = forAll.remove(key);
            if (value != null && choosesMapping) {
                ignore(key, "another key decides the mapping");
            } else if (value != null) {
                checked(key, value, () -> {
                    switch (key) {
                        case "map_by" -> mapBy(value);
                        case "ppr" -> mapBy("ppr:" + value);
                        case "npernode" -> mapBy("ppr:" + value + ":node");
                        default -> {
                            if (ValueType.BOOL.parse(value)) {
                                mapBy("ppr:1:node");
                            }
                        }
                    }
                });
            }
        }
    }

    /** A parent's leave to oversubscribe holds with any mapping. */
    private void mapBy(String value) {
        String policy = withoutSwitches(value);
        Optional<Boolean> inherited = Policy.mappingOf(settings).oversubscribe();
        if (Mapping.parse(policy).oversubscribe().isEmpty() && inherited.isPresent()) {
            policy += inherited.get() ? ":oversubscribe" : ":nooversubscribe";
        }
        set(VariableNames.RMAPS_BASE_MAPPING_POLICY, policy);
        choosesMapping = true;
    }

    private void read(String key, String value) {
        switch (key) {
            case "rank_by" -> {
                // Open MPI 5's fill and span are about the object that is mapped to.
                String policy = value.equalsIgnoreCase("fill") || value.equalsIgnoreCase("span")
                        ? Policy.mappingOf(settings).level().keyword() + ":" + value
                        : value;
                Ranking.parse(policy);
                set(VariableNames.RMAPS_BASE_RANKING_POLICY, policy);
            }
            case "bind_to" -> {
                String policy = withoutSwitches(value);
                Binding.parse(policy);
                set(VariableNames.HWLOC_BASE_BINDING_POLICY, policy);
            }
            case "ompi_preload_files" -> set(VariableNames.ORTE_PRELOAD_FILES, value);
            case "ompi_stdin_target" -> {
                if (!value.equals("none")) {
                    ignore(key, "spawned ranks get no input");
                }
            }
            case "mapper" -> ignore(key, "map_by chooses the mapping");
            case "soft" -> ignore(key, "all the ranks start, or none");
            default -> {
                if (FLAGS.containsKey(key)) {
                    set(FLAGS.get(key), ValueType.BOOL.parse(value).toString());
                } else {
                    ignore(key, "Orrery does not support it");
                }
            }
        }
    }

    private String withoutSwitches(String policy) {
        var rest = new StringJoiner(":");
        for (String word : policy.split(":", -1)) {
            String variable = SWITCHES.get(word.toLowerCase(Locale.ROOT));
            if (variable != null) {
                set(variable, "true");
            } else if (!word.equalsIgnoreCase("inherit")) {
                rest.add(word);
            }
        }
        return rest.toString();
    }

    /** Others declare these variables. Only their text matters here. */
    private void set(String variable, String text) {
        settings = settings.with(
                Variable.string(variable, "Set by the info of a spawn")
                        .inScope(Variable.Scope.ALL)
                        .with(Variable.Flag.SETTABLE),
                text);
    }

    private void ignore(String key, String reason) {
        settings.warn("a spawn ignored the info key " + key + ": " + reason);
    }

    private static void checked(String key, String value, Runnable reading) {
        try {
            reading.run();
        } catch (IllegalArgumentException e) {
            throw invalid(key + "='" + value + "'", e);
        }
    }

    private static ProblemException invalid(String key, IllegalArgumentException cause) {
        return new ProblemException(
                Headline.INVALID_VALUE.with("the info key " + key),
                String.valueOf(cause.getMessage()),
                "give it a value that the option of that name takes");
    }
}
