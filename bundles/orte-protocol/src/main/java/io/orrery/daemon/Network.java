package io.orrery.daemon;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.linux.loop.EventLoop;
import io.orrery.linux.process.Limits;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.plm.DaemonLauncher;
import io.orrery.protocol.NodeFacts;
import io.orrery.protocol.Order;
import io.orrery.protocol.Report;
import io.orrery.support.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** The service that starts daemons on other machines and links the head to them. */
@ProviderType
public interface Network {
    Variable<Boolean> STARTS_IN_ROOT = Variable.flag(
                    "plm_base_start_in_root",
                    "Start ssh, srun and their like in /. It is turned on for daemons that stay warm, which must not hold the job's directory")
            .with(Variable.Flag.SETTABLE)
            .with(Variable.Flag.INTERNAL)
            .with(Variable.Flag.PER_DVM)
            .inScope(Variable.Scope.ALL_EQ);
    /** The command of {@code orrery} that runs a daemon. */
    String DAEMON_COMMAND = "daemon";

    /**
     * What the head hears, on its event loop. Daemon 0 is the head, and daemon i + 1 runs on target i. Those that are added
     * later get the next numbers, and no number is used twice.
     */
    public interface Listener {
        /** So many of the first daemons have reported. */
        void onProgress(int reported, int started);

        /** All of the first daemons have reported. The list is by target. */
        void onReady(List<NodeFacts> nodes);

        /**
         * All daemons of an {@link Daemons#add add} have reported, and get each xcast from now on.
         *
         * @param first the number of the first target's daemon
         */
        void onAdded(int first, List<NodeFacts> nodes);

        /** One daemon of an add has failed, and the others have been ended. */
        void onAddFailed(Problem problem);

        void onReport(int daemon, Report report);

        /** These will never be heard again, whether they failed or were dismissed. */
        void onLost(BitSet daemons, Problem problem);
    }

    /** The other daemons of a virtual machine. */
    @ProviderType
    interface Daemons extends AutoCloseable {
        Fabric fabric();

        /** Returns what the way in which they were started adds to their ranks' environment. */
        Map<String, String> rankVariables();

        /**
         * Begins to start more daemons, as children of the head. Call it off the loop, and not before the listener has heard how
         * the last add ended.
         *
         * @throws ProblemException if nothing can start them
         */
        void add(List<DaemonLauncher.Target> targets);

        /** Returns the daemons that reach the head through this one, and are linked to it directly, or once were. */
        List<Integer> childrenOf(int daemon);

        /** Tells a daemon to end, on the loop. Those below it end too. */
        void dismiss(int daemon);

        /** Sends an order to all, on the loop. */
        void xcast(Order order);

        /** Sends an order to one, on the loop. */
        void send(int daemon, Order order);

        /** Ends them, and waits a bounded time for that. Call it off the loop, before closing that. */
        @Override
        void close();
    }

    /** The service through which a process that was started as a daemon joins its virtual machine. */
    @ProviderType
    interface TicketReader {
        /**
         * Reads what the daemon's starter has sent it, from its input or from where its arguments say. This may block.
         *
         * @throws ProblemException if that is no ticket, or one of another version
         */
        Ticket read(List<String> arguments, InputStream in, Map<String, String> environment, Consumer<String> warnings)
                throws IOException;
    }

    /** What a new daemon is told. */
    @ProviderType
    interface Ticket {
        /** Returns its number, from 1. */
        int daemon();

        /** Returns its node's name as the head knows it. */
        String host();

        Settings settings();

        /** Returns the launcher's resource limits. */
        Limits limits();

        /**
         * Starts the daemons that fall to this one, and listens for them. Call it off the loop, and early: all below wait for it.
         *
         * @param onEnd runs on the loop if the daemon should end: with nothing once its parent has gone
         * @throws ProblemException if nothing can start them
         */
        Uplink open(EventLoop loop, MemoryBudget memory, Consumer<Optional<Problem>> onEnd);
    }

    /** A daemon's way to the head and to the other daemons. */
    @ProviderType
    interface Uplink extends AutoCloseable {
        Fabric fabric();

        /**
         * Reports to the head.
         *
         * @param node takes the head's orders, on the loop
         */
        void join(NodeFacts facts, Consumer<Order> node);

        /** Call it on the loop. */
        void report(Report report);

        /** Ends the daemons below this one, and waits a bounded time for that. Call it off the loop, before closing that. */
        @Override
        void close();
    }

    /**
     * Begins to start them, and returns at once.
     *
     * @param memory this process's one budget, on which messages in transit count too
     * @param targets those of the first tree; there may be none
     * @param allocatedNodes how many nodes the scheduler gave; 0 outside an allocation
     * @throws ProblemException if nothing can start them
     */
    Daemons start(
            EventLoop loop,
            MemoryBudget memory,
            Settings settings,
            List<DaemonLauncher.Target> targets,
            int allocatedNodes,
            Listener listener);
}
