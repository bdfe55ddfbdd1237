package io.orrery.node.daemon;

import io.orrery.command.Invocation;
import io.orrery.daemon.DebugLog;
import io.orrery.linux.Signals;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.ThisProcess;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.protocol.ExitStatus;
import io.orrery.support.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The switches by which testers make a daemon fail, or wait for a debugger. */
public final class DaemonFaults {
    private static final Variable<Integer> FAIL = Variable.of(
                    "orte_daemon_fail",
                    ValueType.INT,
                    -1,
                    "The daemon with this number, from 1, exits with status 1 once it is ready. With -N, from -2, daemon N aborts")
            .with(Variable.Flag.PER_DVM);
    private static final Variable<Integer> DELAY = Variable.of(
                    "orte_daemon_fail_delay",
                    ValueType.intBetween(0, Integer.MAX_VALUE),
                    0,
                    "Seconds before that failure")
            .with(Variable.Flag.PER_DVM);
    public static final List<Variable<?>> VARIABLES = List.of(FAIL, DELAY);

    private final Settings settings;
    private volatile boolean spinning;

    DaemonFaults(Settings settings) {
        this.settings = settings;
    }

    void spinIfAsked(Invocation invocation) {
        spinning = new DebugLog(settings).daemonsSpin();
        if (!spinning) {
            return;
        }
        invocation.invoker().onSignal(signal -> {
            if (Signals.isEnding(signal)) {
                ThisProcess.exit(ExitStatus.ofSignal(signal));
            }
            spinning = false;
        });
        new DebugLog(settings).log("the daemon waits; release it with kill -USR1 " + ThisProcess.id());
        // Whoever started it gives up by then, and it must not outlive them.
        for (long end = System.nanoTime() + Timeouts.launch(settings).toNanos();
                spinning && System.nanoTime() - end < 0; ) {
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    /** Call it on the loop. */
    void failIfAsked(int self, EventLoop loop) {
        int chosen = settings.get(FAIL);
        if (chosen != -1 && Math.abs(chosen) == self) {
            Runnable fail = () -> {
                new DebugLog(settings)
                        .log("the daemon " + (chosen < 0 ? "aborts" : "exits") + ", as " + FAIL + " asks");
                if (chosen < 0) {
                    ThisProcess.abort();
                } else {
                    ThisProcess.exit(ExitStatus.FAILED);
                }
            };
            if (settings.get(DELAY) == 0) {
                fail.run();
            } else {
                loop.after(Duration.ofSeconds(settings.get(DELAY)), fail);
            }
        }
    }
}
