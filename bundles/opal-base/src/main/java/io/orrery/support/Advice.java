package io.orrery.support;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.mca.Variable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The terms in which the owner of a job or a virtual machine is told of problems. They are written for the command line,
 * and name its options and commands; a program has the API's methods and the variables instead.
 */
public enum Advice {
    FOR_COMMANDS,
    FOR_PROGRAMS;

    /** The commands set it in their specs. Only a spec's own counts, so that a DVM's does not reach a program's job. */
    public static final Variable<Boolean> VARIABLE = Variable.flag(
                    "orte_advise_options", "Set by the commands, whose problems name options and not the API's methods")
            .with(Variable.Flag.INTERNAL);

    /** Only in these are the headline and the cause all Orrery's own, but for what is quoted. Others may hold a rank's words. */
    private static final Set<Problem.Code> OWN_WORDS = Set.of(
            Problem.Code.DOES_NOT_FIT,
            Problem.Code.INVALID_SETTING,
            Problem.Code.UNKNOWN_HOST,
            Problem.Code.RANK_FAILED);

    /** A quoted value is the user's. */
    private static final String QUOTED = "(?<!\\w)'[^']*'";

    private record Rule(Pattern words, String replacement) {
        Rule(String words, String replacement) {
            this(Pattern.compile("(?<![\\w/.=-])(?:" + words + ")(?:(?<=[ =])|(?![\\w/-]))|" + QUOTED), replacement);
        }

        String apply(String text) {
            return words.matcher(text).replaceAll(match -> match.group().startsWith("'") ? "$0" : replacement);
        }
    }

    /** Returns those for the owner of a spec with these parameters. */
    public static Advice of(Map<String, String> parameters) {
        return parameters.containsKey(VARIABLE.name()) ? FOR_COMMANDS : FOR_PROGRAMS;
    }

    /** Makes a call, and rewords the problem that it throws. */
    public <T> T call(Supplier<T> call) {
        try {
            return call.get();
        } catch (ProblemException e) {
            Problem reworded = reword(e.problem());
            throw reworded.equals(e.problem()) ? e : new ProblemException(reworded);
        }
    }

    public void run(Runnable call) {
        var unused = call(() -> {
            call.run();
            return true;
        });
    }

    /** Returns the problem in these terms. Its code stays, and doing it again changes nothing. */
    public Problem reword(Problem problem) {
        if (this == FOR_COMMANDS) {
            return problem;
        }
        boolean own = OWN_WORDS.contains(problem.code());
        return new Problem(
                own ? reword(problem.what()) : problem.what(),
                own ? reword(problem.cause()) : problem.cause(),
                reword(problem.remedy()));
    }

    /** For a text in Orrery's own words, such as a warning. */
    public String reword(String text) {
        String reworded = text;
        // Most failures of a campaign give no advice, and need not meet each rule.
        if (this == FOR_PROGRAMS && (text.contains("-") || text.contains("orrery "))) {
            for (Rule rule : Rules.ALL) {
                reworded = rule.apply(reworded);
            }
        }
        return reworded;
    }

    /** A class of its own, so that a run without a problem compiles no pattern. */
    private static final class Rules {
        /** In the order in which they apply. */
        static final List<Rule> ALL = List.of(
                new Rule("pass (?=--)", "use "),
                new Rule("--mca (\\w+) (?=\\S)", "the variable $1="),
                new Rule("--mca", "the variable"),
                new Rule("(?<=use )-n (\\d+)", "Program.withRanks($1)"),
                new Rule("(?<=(?:with|lower) )-n", "Program.withRanks"),
                new Rule("--host ([^\\s,)]+:(?:\\d+|N))", "Hosts.of(\"$1\")"),
                new Rule("--host", "Hosts.list"),
                new Rule("a --hostfile", "Hosts a file"),
                new Rule("--wdir", "Program.withDirectory"),
                new Rule("--output", "JobSpec.Builder.outputFile"),
                new Rule("--memory", "PlacementSpec.withMemoryPerRank"),
                new Rule("--get-stack-traces", "the variable orte_get_stack_traces"),
                new Rule("--timeout", "JobSpec.Builder.timeout"),
                new Rule("--stdin all", "input for JobSpec.ALL_RANKS"),
                new Rule(
                        "--stdin one of its ranks, all or none",
                        "JobSpec.Builder.input one of its ranks, or JobSpec.ALL_RANKS"),
                new Rule(
                        "(--(?:map-by|rank-by|bind-to|mem-bind|gpu-bind|gpus-per-rank|ranks-per-gpu)) (?!(?:out|or|conflicts)\\b)",
                        "$1="),
                new Rule("--map-by", VariableNames.RMAPS_BASE_MAPPING_POLICY),
                new Rule("--rank-by", VariableNames.RMAPS_BASE_RANKING_POLICY),
                new Rule("--bind-to", VariableNames.HWLOC_BASE_BINDING_POLICY),
                new Rule("--mem-bind", VariableNames.HWLOC_BASE_MEM_BINDING),
                new Rule("--gpu-bind", VariableNames.RMAPS_BASE_GPU_BINDING),
                new Rule("--gpus-per-rank", VariableNames.RMAPS_BASE_GPUS_PER_RANK),
                new Rule("--ranks-per-gpu", VariableNames.RMAPS_BASE_RANKS_PER_GPU),
                new Rule("--oversubscribe", "PlacementSpec.withOversubscription"),
                new Rule("--cpu-list", VariableNames.HWLOC_BASE_CPU_LIST),
                new Rule("--enable-recovery", VariableNames.ORTE_ENABLE_RECOVERY),
                new Rule("--max-restarts", VariableNames.ORTE_MAX_RESTARTS),
                new Rule("--nolocal", VariableNames.RMAPS_BASE_NO_SCHEDULE_LOCAL),
                new Rule("--output-filename", VariableNames.ORTE_OUTPUT_FILENAME),
                new Rule("--output-proctable", VariableNames.ORTE_OUTPUT_DEBUGGER_PROCTABLE),
                new Rule("--prefix", VariableNames.ORTE_PREFIX),
                new Rule("--report-events", VariableNames.ORTE_REPORT_EVENTS),
                new Rule("--staged", VariableNames.ORTE_STAGED_EXECUTION),
                new Rule("--use-hwthread-cpus", VariableNames.HWLOC_BASE_USE_HWTHREADS_AS_CPUS),
                new Rule("--xml-file", VariableNames.ORTE_XML_FILE),
                new Rule("--xterm", VariableNames.ORTE_XTERM),
                new Rule("orrery plan --svg draws", "Plan.nodes describes"),
                new Rule("orrery info --select (\\w+)", "the variable $1_base_verbose=10"),
                new Rule("orrery dvm start", "DvmSpec.withCommands"),
                new Rule("orrery dvm stop", "Dvm.stop"),
                new Rule("name another with ORRERY_DVM", "give another name"),
                new Rule("orrery component list", "see Dvm.components"),
                new Rule("dvm start --log, or ORRERY_DEBUG=1", "the System.Logger io.orrery"));
    }
}
