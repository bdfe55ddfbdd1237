package io.orrery.command;

import io.orrery.linux.descriptor.Descriptors;
import io.orrery.linux.process.Limits;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The process that a command line was typed in: this one, or a client of the resident DVM. Safe from any thread. */
public interface Invoker {
    /**
     * Sets what gets the signals that are sent to it. Without one they end the command. If a client is killed, that
     * arrives as SIGKILL.
     */
    void onSignal(@Nullable IntConsumer receiver);

    /** From now on this one goes to the receiver too. SIGHUP, SIGINT, SIGTERM, and those that schedulers warn with, always do. */
    void catchSignal(int signal);

    int pid();

    /** Stops it until it gets SIGCONT. */
    void suspend();

    /** Ends the command now, though its thread is stuck. A job that it starts after all is killed. */
    void exit(int status);

    boolean errorIsTerminal();

    /** From now on this process's log, with its stack traces, goes to standard error. Commands otherwise hide it. */
    default void showLog() {}

    /** Returns what its children would inherit, where that may differ from this process. */
    Limits limits();

    /** Returns the size of the terminal that is its standard output, as {@link Descriptors#terminalSize} does. */
    int terminalSize();

    /** Returns a path that means here what it means there. Those such as /dev/fd/63 differ. */
    String localPath(String path);
}
