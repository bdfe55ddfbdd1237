package io.orrery.cli.foreground;

import io.orrery.api.JobEvent;
import io.orrery.cli.jobline.JobLine;
import io.orrery.command.Invocation;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** What Orrery itself says about a job, on standard error. It takes one event at a time. */
public final class JobMessages implements Consumer<JobEvent> {
    public static final Variable<Boolean> QUIET = Variable.flag(
                    VariableNames.ORTE_EXECUTE_QUIET, "Print no warning, and no report of the job's failure")
            .inScope(Variable.Scope.ALL);
    public static final Variable<Boolean> PROGRESS = Variable.flag(
            VariableNames.ORTE_REPORT_LAUNCH_PROGRESS,
            "Show how many daemons and ranks have started: as a bar on a terminal, and as lines elsewhere");

    private final Invocation invocation;
    private final ProgressDisplay display;
    /** Warnings that came before it was known whether they are wanted. */
    private final Queue<String> held = new ConcurrentLinkedQueue<>();

    private boolean settingsKnown;
    private boolean showsProgress;
    private boolean quiet;
    private int size;
    private int started;

    JobMessages(JobLine line, ProgressDisplay display) {
        invocation = line.invocation;
        this.display = display;
    }

    @Override
    public void accept(JobEvent event) {
        if (event instanceof JobEvent.Accepted accepted) {
            settingsKnown = true;
            showsProgress = accepted.settings().get(PROGRESS);
            quiet = accepted.settings().get(QUIET);
        } else if (event instanceof JobEvent.Warning warning) {
            held.add(warning.message());
        }
        if (!settingsKnown) {
            return;
        }
        if (showsProgress) {
            showProgress(event);
        }
        if (quiet) {
            held.clear();
            return;
        }
        printWarnings();
        if (event instanceof JobEvent.Ended ended && ended.result().failure().isPresent()) {
            invocation.printError(ended.result().failure().get().render());
        }
    }

    /** Call it too if the job is refused, since a warning may say why. Safe from any thread. */
    void printWarnings() {
        for (String message = held.poll(); message != null; message = held.poll()) {
            display.clear();
            invocation.warn(message);
        }
    }

    private void showProgress(JobEvent event) {
        if (event instanceof JobEvent.DaemonsReported daemons) {
            display.show("daemons reported", daemons.reported(), daemons.total());
        } else if (event instanceof JobEvent.Placed placed) {
            size = placed.plan().size();
        } else if (event instanceof JobEvent.RankStarted && started < size) {
            display.show("ranks launched", ++started, size);
        } else if (event instanceof JobEvent.Ended) {
            display.clear();
        }
    }
}
