package io.orrery.cli.jobline;

import io.orrery.support.VariableNames;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The variables whose values name files. */
final class FileVariables {
    /** What separates the names in each one's value. A variable that takes only one name has NUL, which splits nothing. */
    private static final Map<String, String> SEPARATORS = Map.ofEntries(
            Map.entry(VariableNames.MCA_BASE_PARAM_FILE_PREFIX, ":"),
            Map.entry(VariableNames.MCA_BASE_ENVAR_FILE_PREFIX, ","),
            Map.entry(VariableNames.ORTE_DEFAULT_HOSTFILE, "\0"),
            Map.entry(VariableNames.RMAPS_RANK_FILE_PATH, "\0"),
            Map.entry(VariableNames.HWLOC_BASE_TOPO_FILE, "\0"),
            Map.entry(VariableNames.ORTE_XML_FILE, "\0"),
            Map.entry(VariableNames.ORTE_TIMING_FILE, "\0"),
            Map.entry(VariableNames.ORTE_REPORT_EVENTS, "\0"),
            Map.entry(VariableNames.IOF_BASE_OUTFILE_PATTERN, "\0"),
            Map.entry(VariableNames.IOF_BASE_ERRFILE_PATTERN, "\0"));

    private FileVariables() {}

    /** Returns a copy in which each file's name has been passed through a function. */
    static Map<String, String> rewrite(Map<String, String> values, UnaryOperator<String> rename) {
        var copy = new LinkedHashMap<>(values);
        for (Map.Entry<String, String> entry : copy.entrySet()) {
            String separator = SEPARATORS.get(entry.getKey());
            if (separator != null) {
                entry.setValue(Stream.of(entry.getValue().split(separator, -1))
                        .map(rename)
                        .collect(Collectors.joining(separator)));
            }
        }
        return copy;
    }
}
