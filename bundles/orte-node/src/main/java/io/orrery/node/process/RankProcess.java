package io.orrery.node.process;

import io.orrery.linux.process.Child;
import io.orrery.wireup.RankSetup;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** One run of a rank as a process: its descriptors, then its process group. Confined to the event loop. */
public interface RankProcess {
    /** Makes its environment and its standard streams, and returns the environment for components to add to. */
    Map<String, String> open();

    /** As {@link RankSetup#connect}. */
    RankSetup.Socket connect(String variable, Consumer<byte[]> receiver);

    /**
     * Starts the process, off the loop.
     *
     * @param started gets its pid; or 0 if there is none, after the job has been failed or the start aborted
     * @param exited runs after all that the process sent on its sockets has taken effect
     */
    void start(IntConsumer started, Consumer<Child.Exit> exited);

    /** Makes a start that is under way return soon. */
    void abortStart();

    void signal(int signal);

    /** After the exit: returns whether its process group is empty. If not, the task runs once it is. */
    boolean isGroupEmpty(Runnable whenEmpty);

    /** Lets go of it. The task runs once the last of its output has been sent. */
    void close(Runnable whenOutputEnded);
}
