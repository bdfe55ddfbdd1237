package io.orrery.cli.job;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The variables whose values name files. */
final class FileVariables {
    /** Each with what separates the names, which for a single name is a byte that none has. */
    private static final Map<String, String> SEPARATORS = Map.ofEntries(
            Map.entry("mca_base_param_file_prefix", ":"),
            Map.entry("mca_base_envar_file_prefix", ","),
            Map.entry("orte_default_hostfile", "\0"),
            Map.entry("rmaps_rank_file_path", "\0"),
            Map.entry("hwloc_base_topo_file", "\0"),
            Map.entry("orte_xml_file", "\0"),
            Map.entry("orte_timing_file", "\0"),
            Map.entry("orte_report_events", "\0"),
            Map.entry("iof_base_outfile_pattern", "\0"),
            Map.entry("iof_base_errfile_pattern", "\0"));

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
