package io.orrery.selector.variables;

import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.List;
import java.util.Map;

/** The variables that steer the selector itself. */
public final class BaseVariables {
    static final Variable<String> PARAM_FILES = Variable.string(
                    "mca_base_param_files",
                    "Parameter files to read in place of the usual ones, separated by commas or colons. The leftmost wins; none reads no file")
            .atLevel(2)
            .withSynonym("mca_param_files", Variable.Flag.DEPRECATED);
    static final Variable<String> AM_FILES = Variable.string(
                    VariableNames.MCA_BASE_PARAM_FILE_PREFIX, "Parameter sets (-am), separated by colons")
            .atLevel(3);
    static final Variable<String> TUNE_FILES = Variable.string(
                    VariableNames.MCA_BASE_ENVAR_FILE_PREFIX,
                    "Files of -mca and -x options (-tune), separated by commas")
            .atLevel(3);
    static final Variable<String> SEARCH_PATH = Variable.string(
                    "mca_base_param_file_path",
                    "Where -am and -tune seek a bare file name. Default: the distribution's etc/amca-param-sets, then the working directory")
            .atLevel(3);
    static final Variable<String> FORCED_PATH = Variable.string(
                    "mca_base_param_file_path_force",
                    "A directory that -am and -tune search first, and resolve relative paths against")
            .atLevel(3);
    static final Variable<String> ENV_LIST = Variable.string(
                    "mca_base_env_list", "Entries VAR=VALUE or VAR to export to the ranks")
            .atLevel(3);
    static final Variable<String> ENV_LIST_DELIMITER = Variable.of(
                    "mca_base_env_list_delimiter",
                    ValueType.STRING,
                    ";",
                    "The one character that separates the entries of mca_base_env_list")
            .atLevel(3);
    static final Variable<Boolean> SUPPRESS_OVERRIDE_WARNING = Variable.flag(
                    "mca_base_suppress_override_warning", "Say nothing when the override file beats another source")
            .atLevel(2);
    public static final Variable<String> COMPONENT_PATH = Variable.string(
                    "mca_base_component_path",
                    "Directories of component jars, separated by colons. Default: the distribution's site, then ~/.orrery/components")
            .withSynonym("mca_component_path", Variable.Flag.DEPRECATED)
            .with(Variable.Flag.PER_DVM);
    public static final Variable<String> EXTRA_PATH = Variable.string(
                    VariableNames.MCA_BASE_COMPONENT_EXTRA_PATH,
                    "More directories of component jars, beside those of mca_base_component_path. Java ranks search them too")
            .with(Variable.Flag.PER_DVM);
    public static final Variable<Boolean> SHOW_LOAD_ERRORS = Variable.of(
            "mca_base_component_show_load_errors", ValueType.BOOL, true, "Name each component that cannot be loaded");
    public static final Variable<Boolean> BUILT_IN_ONLY = Variable.flag(
                    VariableNames.MCA_BASE_COMPONENT_DISABLE_DLOPEN, "Use only the built-in components")
            .with(Variable.Flag.PER_DVM);

    public static final List<Variable<?>> ALL = List.of(
            PARAM_FILES,
            AM_FILES,
            TUNE_FILES,
            SEARCH_PATH,
            FORCED_PATH,
            ENV_LIST,
            ENV_LIST_DELIMITER,
            SUPPRESS_OVERRIDE_WARNING,
            COMPONENT_PATH,
            EXTRA_PATH,
            SHOW_LOAD_ERRORS,
            BUILT_IN_ONLY);

    /** The verbosity from which a framework's life cycle is traced. */
    public static final int TRACE_LEVEL = 10;

    private static final ValueType<Integer> VERBOSITY = ValueType.intWithNames(Map.of(
            -1,
            "none",
            0,
            "error",
            TRACE_LEVEL,
            "component",
            20,
            "warn",
            40,
            "info",
            60,
            "trace",
            80,
            "debug",
            100,
            "max"));

    private BaseVariables() {}

    public static Variable<String> selectionList(String framework) {
        return Variable.string(
                        framework,
                        "The " + framework + " components to consider: a,b for only these, ^a,b for all but these")
                .atLevel(2)
                .inScope(Variable.Scope.ALL_EQ)
                .with(Variable.Flag.SETTABLE);
    }

    public static Variable<Integer> verbosity(String framework) {
        return Variable.of(
                        framework + "_base_verbose",
                        VERBOSITY,
                        0,
                        "From 10 up, traces how " + framework + " components are opened and selected")
                .atLevel(8)
                .inScope(Variable.Scope.LOCAL)
                .with(Variable.Flag.SETTABLE);
    }
}
