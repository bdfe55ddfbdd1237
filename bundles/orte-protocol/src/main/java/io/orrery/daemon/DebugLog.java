package io.orrery.daemon;

import io.orrery.base.RawText;
import io.orrery.linux.descriptor.DescriptorOutput;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.VariableNames;
import io.orrery.support.XtermRanks;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** What a daemon tells those who debug it, on its own standard error. It may block, and only if it was asked for. */
public final class DebugLog {
    private static final Variable<Boolean> DEBUG =
            flag(VariableNames.ORTE_DEBUG, "Trace jobs' states and session directories; daemons stay attached");
    private static final Variable<Integer> VERBOSITY =
            number("orte_debug_verbose", "From 1, as orte_debug; from 5, also each report that the head gets");
    private static final Variable<Boolean> DAEMONS =
            flag(VariableNames.ORTE_DEBUG_DAEMONS, "Daemons stay attached, announce themselves, and log each order");
    private static final Variable<Boolean> DAEMONS_FILE = flag(
            VariableNames.ORTE_DEBUG_DAEMONS_FILE,
            "As orte_debug_daemons, into output-orted-PID-NODE.log beside each daemon's session directory");
    private static final Variable<Integer> PROGRESS_THREAD =
            number("orte_progress_thread_debug", "From 1, log each wait of the event thread");
    private static final Variable<Boolean> ATTACHED =
            flag(VariableNames.ORTE_LEAVE_SESSION_ATTACHED, "Show what ssh, srun and the daemons print");

    private static final Variable<Boolean> SPIN = Variable.flag(
                    "orte_daemon_spin",
                    "Each daemon waits at its start, until it gets SIGUSR1 or a debugger clears DaemonFaults.spinning")
            .with(Variable.Flag.PER_DVM);

    public static final List<Variable<?>> VARIABLES =
            List.of(SPIN, DEBUG, VERBOSITY, DAEMONS, DAEMONS_FILE, PROGRESS_THREAD, ATTACHED, XtermRanks.VARIABLE);

    private final Settings settings;
    private final int verbosity;
    private final OutputStream out = new DescriptorOutput(2);

    public DebugLog(Settings settings) {
        this.settings = settings;
        verbosity = Math.max(settings.get(VERBOSITY), settings.get(DEBUG) ? 1 : 0);
    }

    private static Variable<Boolean> flag(String name, String help) {
        return Variable.flag(name, help).inScope(Variable.Scope.ALL).with(Variable.Flag.PER_DVM);
    }

    private static Variable<Integer> number(String name, String help) {
        return Variable.of(name, ValueType.INT, -1, help)
                .inScope(Variable.Scope.ALL)
                .with(Variable.Flag.PER_DVM);
    }

    public boolean tracesStates() {
        return verbosity >= 1;
    }

    public boolean tracesReports() {
        return verbosity >= 5;
    }

    public boolean tracesDaemons() {
        return settings.get(DAEMONS) || wantsFile();
    }

    public boolean wantsFile() {
        return settings.get(DAEMONS_FILE);
    }

    /** Returns whether listings of nodes and processes should carry internal detail. */
    public boolean wantsDetail() {
        return settings.get(DEBUG) || tracesDaemons() || settings.get(ATTACHED);
    }

    /** Returns whether each daemon waits for a debugger at its start. */
    public boolean daemonsSpin() {
        return settings.get(SPIN);
    }

    /** Returns whether what the daemons print is shown. */
    public boolean staysAttached() {
        return wantsDetail()
                || daemonsSpin()
                || tracesStates()
                || settings.get(PROGRESS_THREAD) >= 1
                || !settings.get(XtermRanks.VARIABLE).isEmpty();
    }

    public void watch(EventLoop loop) {
        if (settings.get(PROGRESS_THREAD) >= 1) {
            loop.traceWaits(
                    millis -> log("the event thread waits" + (millis < 0 ? "" : " for up to " + millis + " ms")));
        }
    }

    public void log(String text) {
        relay("[" + ThisProcess.hostName() + ":" + ThisProcess.id() + "] " + text);
    }

    /** Prints a line as it is. */
    public void relay(String line) {
        try {
            out.write(RawText.encode(line + "\n"));
        } catch (IOException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.DEBUG, line, e);
        }
    }
}
