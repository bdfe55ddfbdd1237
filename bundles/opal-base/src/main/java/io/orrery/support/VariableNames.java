package io.orrery.support;

/**
 * The names of the variables that a command's options set. Both the option and the variable's declaration, which is
 * most often in another bundle, take the name from here. The compiler copies constants, so this class is never loaded.
 */
public final class VariableNames {
    public static final String ESS_BASE_FORWARD_SIGNALS = "ess_base_forward_signals";
    public static final String HWLOC_BASE_BINDING_ORDER = "hwloc_base_binding_order";
    public static final String HWLOC_BASE_BINDING_POLICY = "hwloc_base_binding_policy";
    public static final String HWLOC_BASE_CPU_LIST = "hwloc_base_cpu_list";
    public static final String HWLOC_BASE_MEM_BINDING = "hwloc_base_mem_binding";
    public static final String HWLOC_BASE_REPORT_BINDINGS = "hwloc_base_report_bindings";
    public static final String HWLOC_BASE_TOPO_FILE = "hwloc_base_topo_file";
    public static final String HWLOC_BASE_USE_HWTHREADS_AS_CPUS = "hwloc_base_use_hwthreads_as_cpus";
    public static final String IOF_BASE_ERRFILE_PATTERN = "iof_base_errfile_pattern";
    public static final String IOF_BASE_LINE_BUFFERED = "iof_base_line_buffered";
    public static final String IOF_BASE_OUTFILE_PATTERN = "iof_base_outfile_pattern";
    public static final String IOF_BASE_PREPEND_PATTERN = "iof_base_prepend_pattern";
    public static final String IOF_BASE_REDIRECT_APP_STDERR_TO_STDOUT = "iof_base_redirect_app_stderr_to_stdout";
    public static final String IOF_BASE_TERMINAL_SIZE = "iof_base_terminal_size";
    public static final String MCA_BASE_COMPONENT_DISABLE_DLOPEN = "mca_base_component_disable_dlopen";
    public static final String MCA_BASE_COMPONENT_EXTRA_PATH = "mca_base_component_extra_path";
    public static final String MCA_BASE_ENVAR_FILE_PREFIX = "mca_base_envar_file_prefix";
    public static final String MCA_BASE_PARAM_FILE_PREFIX = "mca_base_param_file_prefix";
    public static final String ODLS_BASE_INHERITED_ENVARS = "odls_base_inherited_envars";
    public static final String ODLS_BASE_RANK_ENV = "odls_base_rank_env";
    public static final String OOB_TCP_IF_INCLUDE = "oob_tcp_if_include";
    public static final String ORTE_ABORT_ON_NON_ZERO_STATUS = "orte_abort_on_non_zero_status";
    public static final String ORTE_BASE_HELP_AGGREGATE = "orte_base_help_aggregate";
    public static final String ORTE_BASE_USER_DEBUGGER = "orte_base_user_debugger";
    public static final String ORTE_DEBUG = "orte_debug";
    public static final String ORTE_DEBUG_DAEMONS = "orte_debug_daemons";
    public static final String ORTE_DEBUG_DAEMONS_FILE = "orte_debug_daemons_file";
    public static final String ORTE_DEFAULT_HOSTFILE = "orte_default_hostfile";
    public static final String ORTE_DISPLAY_ALLOC = "orte_display_alloc";
    public static final String ORTE_DISPLAY_DEVEL_ALLOC = "orte_display_devel_alloc";
    public static final String ORTE_DO_NOT_LAUNCH = "orte_do_not_launch";
    public static final String ORTE_ENABLE_RECOVERY = "orte_enable_recovery";
    public static final String ORTE_EXECUTE_QUIET = "orte_execute_quiet";
    public static final String ORTE_FAULT_TOLERANCE = "orte_fault_tolerance";
    public static final String ORTE_FORK_AGENT = "orte_fork_agent";
    public static final String ORTE_FORWARD_JOB_CONTROL = "orte_forward_job_control";
    public static final String ORTE_HETERO_NODES = "orte_hetero_nodes";
    public static final String ORTE_JOURNAL = "orte_journal";
    public static final String ORTE_LAUNCH_AGENT = "orte_launch_agent";
    public static final String ORTE_LEAVE_SESSION_ATTACHED = "orte_leave_session_attached";
    public static final String ORTE_MAX_RESTARTS = "orte_max_restarts";
    public static final String ORTE_MAX_VM_SIZE = "orte_max_vm_size";
    public static final String ORTE_GET_STACK_TRACES = "orte_get_stack_traces";
    public static final String ORTE_MPIR_STARTER = "orte_mpir_starter";
    public static final String ORTE_ONLY_JOB = "orte_only_job";
    public static final String ORTE_OUTPUT_DEBUGGER_PROCTABLE = "orte_output_debugger_proctable";
    public static final String ORTE_OUTPUT_FILENAME = "orte_output_filename";
    public static final String ORTE_PREFIX = "orte_prefix";
    public static final String ORTE_PRELOAD_BINARIES = "orte_preload_binaries";
    public static final String ORTE_PRELOAD_FILES = "orte_preload_files";
    public static final String ORTE_REPORT_CHILD_JOBS_SEPARATELY = "orte_report_child_jobs_separately";
    public static final String ORTE_REPORT_EVENTS = "orte_report_events";
    public static final String ORTE_REPORT_LAUNCH_PROGRESS = "orte_report_launch_progress";
    public static final String ORTE_SET_CWD_TO_SESSION_DIR = "orte_set_cwd_to_session_dir";
    public static final String ORTE_STAGED_EXECUTION = "orte_staged_execution";
    public static final String ORTE_STARTUP_TIMEOUT = "orte_startup_timeout";
    public static final String ORTE_TAG_OUTPUT = "orte_tag_output";
    public static final String ORTE_TIMESTAMP_OUTPUT = "orte_timestamp_output";
    public static final String ORTE_TIMING_FILE = "orte_timing_file";
    public static final String ORTE_TMPDIR_BASE = "orte_tmpdir_base";
    public static final String ORTE_UNIVERSE_SIZE = "orte_universe_size";
    public static final String ORTE_XML_FILE = "orte_xml_file";
    public static final String ORTE_XML_OUTPUT = "orte_xml_output";
    public static final String ORTE_XTERM = "orte_xterm";
    public static final String PLM_RSH_AGENT = "plm_rsh_agent";
    public static final String PLM_RSH_ARGS = "plm_rsh_args";
    public static final String RMAPS_BASE_DISPLAY_MAP = "rmaps_base_display_map";
    public static final String RMAPS_BASE_GPU_BINDING = "rmaps_base_gpu_binding";
    public static final String RMAPS_BASE_GPU_TILES = "rmaps_base_gpu_tiles";
    public static final String RMAPS_BASE_GPU_VISIBILITY = "rmaps_base_gpu_visibility";
    public static final String RMAPS_BASE_GPUS_PER_RANK = "rmaps_base_gpus_per_rank";
    public static final String RMAPS_BASE_MAPPING_POLICY = "rmaps_base_mapping_policy";
    public static final String RMAPS_BASE_MEMORY_PER_RANK = "rmaps_base_memory_per_rank";
    public static final String RMAPS_BASE_NO_OVERSUBSCRIBE = "rmaps_base_no_oversubscribe";
    public static final String RMAPS_BASE_NO_SCHEDULE_LOCAL = "rmaps_base_no_schedule_local";
    public static final String RMAPS_BASE_OVERSUBSCRIBE = "rmaps_base_oversubscribe";
    public static final String RMAPS_BASE_RANKING_POLICY = "rmaps_base_ranking_policy";
    public static final String RMAPS_BASE_RANKS_PER_GPU = "rmaps_base_ranks_per_gpu";
    public static final String RMAPS_RANK_FILE_PATH = "rmaps_rank_file_path";

    private VariableNames() {}
}
