package io.orrery.cli.foreground;

import io.orrery.api.Job;
import io.orrery.base.ProblemException;
import io.orrery.cli.jobline.AcceptanceWatch;
import io.orrery.command.Invocation;
import io.orrery.command.Invoker;
import io.orrery.linux.Signals;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.support.Checkpoints;
import io.orrery.support.VariableNames;
import io.orrery.support.Workers;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Does to a job what the signals to its launcher ask for. Safe from any thread. It waits for nothing but the head's
 * loop: in a resident DVM, one thread delivers the signals of all clients.
 */
public final class SignalRelay implements IntConsumer {
    public static final Variable<Boolean> JOB_CONTROL = Variable.of(
            VariableNames.ORTE_FORWARD_JOB_CONTROL,
            ValueType.BOOL,
            true,
            "When the launcher gets SIGTSTP, stop the ranks too; when it gets SIGCONT, continue them");

    private final Invocation invocation;
    private final AcceptanceWatch watch;

    /** Signals that came before the job, or before its settings. */
    private final List<Integer> early = new ArrayList<>();

    private @Nullable Job job;
    private @Nullable BitSet forwarded;
    private boolean warnedOfIgnored;

    /** SIGTSTP has come, and no SIGCONT since. */
    private volatile boolean stopping;

    private volatile boolean interrupted;

    SignalRelay(Invocation invocation, AcceptanceWatch watch) {
        this.invocation = invocation;
        this.watch = watch;
    }

    void listen() {
        Invoker invoker = invocation.invoker();
        invoker.onSignal(this);
        invoker.catchSignal(Signals.QUIT);
        // Before any rank can run, so that Ctrl-Z never stops the launcher alone.
        invoker.catchSignal(Signals.CONT);
        invoker.catchSignal(Signals.TSTP);
    }

    synchronized void onSubmitted(Job submitted) {
        job = submitted;
        replay();
    }

    synchronized void onAccepted(Settings settings) {
        BitSet signals = settings.get(ForwardedSignals.VARIABLE).toBitSet();
        if (!settings.get(JOB_CONTROL)) {
            signals.clear(Signals.TSTP);
            signals.clear(Signals.CONT);
        }
        for (int signal = signals.nextSetBit(0); signal >= 0; signal = signals.nextSetBit(signal + 1)) {
            if (signal != Signals.TSTP && signal != Signals.CONT) {
                invocation.invoker().catchSignal(signal);
            }
        }
        forwarded = signals;
        replay();
    }

    /** A DVM starts a job whose client was stopped while it waited. */
    synchronized void onPlaced() {
        if (stopping && job != null && forwarded != null && forwarded.get(Signals.TSTP)) {
            forward(Signals.TSTP, job);
        }
    }

    boolean hasInterrupted() {
        return interrupted;
    }

    private void replay() {
        List<Integer> waiting = List.copyOf(early);
        early.clear();
        for (int signal : waiting) {
            pass(signal);
        }
    }

    @Override
    public synchronized void accept(int signal) {
        if (signal == Signals.TSTP || signal == Signals.CONT) {
            stopping = signal == Signals.TSTP;
        }
        pass(signal);
        if (job == null && Signals.isEnding(signal)) {
            watch.interrupt(signal);
        } else if (signal == Signals.TSTP && job != null) {
            // The nodes answer only after they have stopped the ranks, and they need this process running for that.
            var unused = job.inspect().thenRun(this::suspend);
        } else if (signal == Signals.TSTP) {
            suspend();
        }
    }

    private void suspend() {
        if (stopping) {
            invocation.invoker().suspend();
        }
    }

    private void pass(int signal) {
        if (job != null && (Signals.isEnding(signal) || signal == Signals.KILL)) {
            cancel(signal, job);
        } else if (job == null || forwarded == null) {
            early.add(signal);
        } else if (forwarded.get(signal)) {
            forward(signal, job);
        } else if (signal != Signals.TSTP && !Signals.isHarmless(signal)) {
            // It would have killed the launcher.
            cancel(signal, job);
        }
    }

    /** Slurm sends SIGTERM twice at the time limit, so there a second one does not skip the grace period. */
    private void cancel(int signal, Job target) {
        boolean first = !interrupted;
        interrupted = true;
        if (signal == Signals.TERM && isUnderSlurm()) {
            try {
                target.warn(signal);
            } catch (ProblemException stillWaiting) {
                // It has no ranks, and nothing to save.
            }
            if (!first) {
                return;
            }
        }
        target.cancel(signal);
        if (signal == Signals.KILL) {
            // The second call skips the grace period.
            target.cancel(signal);
        }
    }

    private boolean isUnderSlurm() {
        return Checkpoints.isUnderSlurm(invocation.environment());
    }

    private void forward(int signal, Job target) {
        try {
            if (signal == Signals.TSTP) {
                // A rank could ignore SIGTSTP, and the kernel drops it where the rank's daemon has no terminal.
                target.signal(Signals.STOP);
            } else if (isUnderSlurm() && Signals.isOfSchedulers(signal)) {
                target.warn(signal);
            } else {
                target.signal(signal);
            }
        } catch (ProblemException stillWaiting) {
            if (signal != Signals.TSTP && signal != Signals.CONT && !warnedOfIgnored) {
                warnedOfIgnored = true;
                String warning = "ignored " + Signals.describe(signal) + ": "
                        + stillWaiting.problem().summary();
                Workers.daemon("orrery-warning", () -> invocation.warn(warning)).start();
            }
        }
    }
}
