package io.orrery.launcher;

import io.orrery.daemon.ExitStatus;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import sun.misc.Signal;

/** Takes the signals that users send to a launcher. One that was ignored at the start, as under nohup, stays so. */
final class ProcessSignals {
    private ProcessSignals() {}

    /**
     * @param listener gets each signal, on a daemon thread
     * @param exit gets an exit status when there is no listener
     */
    static void forward(AtomicReference<@Nullable IntConsumer> listener, IntConsumer exit) {
        // The JVM lets go of SIGUSR2 because the script sets _JAVA_SR_SIGNUM.
        for (String name : List.of("HUP", "INT", "TERM", "USR1", "USR2")) {
            Signal.handle(new Signal(name), signal -> {
                IntConsumer receiver = listener.get();
                if (receiver == null) {
                    exit.accept(ExitStatus.ofSignal(signal.getNumber()));
                } else {
                    receiver.accept(signal.getNumber());
                }
            });
        }
    }
}
