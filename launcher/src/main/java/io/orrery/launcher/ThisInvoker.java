package io.orrery.launcher;

import io.orrery.command.Invoker;
import io.orrery.linux.Signals;
import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Limits;
import io.orrery.linux.process.ThisProcess;
import io.orrery.protocol.ExitStatus;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import sun.misc.Signal;

/**
 * This process, as the one that the command was typed in. A signal that was ignored at the start, as under nohup, stays
 * so.
 */
final class ThisInvoker implements Invoker {
    private final IntConsumer exit;
    private volatile @Nullable IntConsumer receiver;

    /** @param exit gets an exit status when a signal has no receiver */
    ThisInvoker(IntConsumer exit) {
        this.exit = exit;
        // The JVM lets go of SIGUSR2 because the script sets _JAVA_SR_SIGNUM.
        take("HUP", "INT", "TERM", "USR1", "USR2");
    }

    private void take(String... names) {
        for (String name : names) {
            Signal.handle(new Signal(name), signal -> deliver(signal.getNumber()));
        }
    }

    private void deliver(int signal) {
        IntConsumer taker = receiver;
        if (taker != null) {
            taker.accept(signal);
        } else if (signal == Signals.TSTP) {
            suspend();
        } else if (signal != Signals.CONT) {
            exit.accept(ExitStatus.ofSignal(signal));
        }
    }

    @Override
    public void onSignal(@Nullable IntConsumer newReceiver) {
        receiver = newReceiver;
    }

    @Override
    public void catchJobControl() {
        take("TSTP", "CONT");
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
    public void suspend() {
        ThisProcess.signal(Signals.STOP);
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
