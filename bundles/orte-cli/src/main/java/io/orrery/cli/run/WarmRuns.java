package io.orrery.cli.run;

import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.base.ProblemException;
import io.orrery.cli.jobline.CompatLine;
import io.orrery.cli.jobline.JobLine;
import io.orrery.cli.jobline.JobLineParser;
import io.orrery.cli.jobline.JobOptions;
import io.orrery.cli.jobline.LauncherVariables;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Invocation;
import io.orrery.support.Dialect;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.osgi.framework.BundleContext;

/** {@code orrery run} and {@code mpirun}, in a run-time that is kept warm. Use it from one thread. */
public final class WarmRuns {
    private static final String VARIABLE = "ORRERY_KEEP_WARM";

    private final BundleContext context;
    private final Function<JobSpec, Job> launcher;

    /** By command and dialect. A table takes longer to build than a small job to run. */
    private final Map<String, OptionTable<JobLine>> tables = new HashMap<>();

    public WarmRuns(BundleContext context, Function<JobSpec, Job> launcher) {
        this.context = context;
        this.launcher = launcher;
    }

    /**
     * Returns for how long the run-time is to stay after this command's job.
     *
     * @throws ProblemException if the variable is invalid
     */
    public static Duration stayAfter(Invocation command) {
        return LauncherVariables.read(command, VARIABLE, JobOptions::seconds).orElse(Duration.ZERO);
    }

    /** Returns whether the command wants something that a process does once. This reads no file, and prints nothing. */
    public boolean needsOwnProcess(Invocation command) {
        Dialect dialect = LauncherVariables.dialectOf(command);
        return JobLineParser.peek(command, dialect, tableOf(command, dialect))
                .filter(JobLine::needsOwnProcess)
                .isPresent();
    }

    /**
     * Returns the exit status.
     *
     * @param onInputWanted runs if a rank is to get standard input
     */
    public int run(Invocation command, Runnable onInputWanted) {
        Dialect dialect = LauncherVariables.dialectOf(command);
        OptionTable<JobLine> options = tableOf(command, dialect);
        var line = new JobLine(command, dialect);
        if (isRun(command)) {
            new JobLineParser(options).parse(line);
        } else {
            CompatLine.parse(line, options);
        }
        if (line.debug) {
            throw new ProblemException(
                    "--debug cannot stand here", VARIABLE + " is set", "put it before the first program");
        }
        return RunCommand.run(line, context, spec -> {
            Job job = launcher.apply(spec);
            if (line.inputRank.isPresent()) {
                onInputWanted.run();
            }
            return job;
        });
    }

    private static boolean isRun(Invocation command) {
        return command.command().equals("run");
    }

    private OptionTable<JobLine> tableOf(Invocation command, Dialect dialect) {
        return tables.computeIfAbsent(
                command.command() + " " + dialect,
                key -> isRun(command) ? RunCommand.options() : CompatLine.options(command.command(), dialect));
    }
}
