package io.orrery.launcher;

import io.orrery.command.Invoker;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Limits;
import io.orrery.linux.process.SignalAlias;
import io.orrery.linux.process.ThisProcess;
import io.orrery.protocol.ExitStatus;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/**
 * This process, as the one that the command was typed in. SIGHUP, SIGINT, SIGTERM and SIGTSTP stay ignored if they were
 * at the start, as under nohup.
 */
final class ThisInvoker implements Invoker, SignalHandler {
    /** SIGQUIT arrives as this one, which Linux never sends. */
    private static final int QUIT_ALIAS = Signals.STKFLT;

    private final IntConsumer exit;
    private volatile @Nullable IntConsumer receiver;

    /** @param exit gets an exit status when a signal has no receiver */
    ThisInvoker(IntConsumer exit) {
        this.exit = exit;
        // The JVM lets go of SIGUSR2 because the script sets _JAVA_SR_SIGNUM.
        for (String name : List.of("HUP", "INT", "TERM", "USR1", "USR2", "ALRM", "ABRT", "XCPU")) {
            Signal.handle(new Signal(name), this);
        }
    }

    @Override
    public void handle(Signal signal) {
        deliver(signal.getNumber() == QUIT_ALIAS ? Signals.QUIT : signal.getNumber());
    }

    private void deliver(int signal) {
        IntConsumer taker = receiver;
        if (taker != null) {
            taker.accept(signal);
        } else if (signal == Signals.TSTP) {
            suspend();
        } else if (!Signals.isHarmless(signal)) {
            exit.accept(ExitStatus.ofSignal(signal));
        }
    }

    @Override
    public void onSignal(@Nullable IntConsumer newReceiver) {
        receiver = newReceiver;
    }

    @Override
    public synchronized void catchSignal(int signal) {
        var caught = new Signal(Signals.name(signal == Signals.QUIT ? QUIT_ALIAS : signal));
        SignalHandler earlier = Signal.handle(caught, this);
        if (signal == Signals.TSTP && earlier == SIG_IGN) {
            Signal.handle(caught, SIG_IGN);
        } else if (signal == Signals.QUIT && earlier != this) {
            SignalAlias.install(signal, QUIT_ALIAS);
        }
    }

    @Override
    public int pid() {
        return ThisProcess.id();
    }

    @Override
    public void showLog() {
        ProcessLog.show();
    }

    @Override
    public Limits limits() {
        return Limits.INHERITED;
    }

    @Override
    public int terminalSize() {
        return Descriptors.terminalSize(1);
    }

    @Override
    public String localPath(String path) {
        return path;
    }

    @Override
    public synchronized void suspend() {
        if (!ThisProcess.hasControllingTerminal()) {
            ThisProcess.signal(Signals.STOP);
            return;
        }
        // Where no shell could continue us, as under ssh -t, the kernel drops SIGTSTP, and Ctrl-C still works.
        var stop = new Signal("TSTP");
        SignalHandler earlier = Signal.handle(stop, SIG_DFL);
        ThisProcess.raise(Signals.TSTP);
        Signal.handle(stop, earlier);
    }

    @Override
    public void exit(int status) {
        exit.accept(status);
    }

    @Override
    public boolean errorIsTerminal() {
        return Descriptors.isTerminal(2);
    }
}
