package io.orrery.plm;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import io.orrery.support.NodeVariables;
import io.orrery.support.Timeouts;
import io.orrery.support.XtermRanks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;

/** Knows the commands that start daemons. The run-time runs them, watches them, and quotes what they say. */
@ConsumerType
public interface DaemonLauncher extends Selectable {
    Framework<DaemonLauncher> FRAMEWORK =
            new Framework<>("plm", DaemonLauncher.class, Framework.Selects.ONE, "How do I start daemons there?");

    /**
     * A node that needs a daemon.
     *
     * @param user the login name; empty for our own
     */
    record Target(String host, String user) {
        // The generated ones would link method handles before the first daemon is started.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Target target && host.equals(target.host) && user.equals(target.user);
        }

        @Override
        public int hashCode() {
            return 31 * host.hashCode() + user.hashCode();
        }
    }

    /**
     * What is to be started.
     *
     * @param allocatedNodes how many nodes the scheduler gave, these included; 0 outside an allocation
     * @param daemon the command that runs a daemon
     * @param variables what a daemon needs in its environment
     */
    record Request(
            List<Target> targets,
            int allocatedNodes,
            List<String> daemon,
            Map<String, String> variables,
            Settings settings) {

        /**
         * Returns a changeable copy of the launcher's environment, without what describes its own host or login. The
         * component's own {@link DaemonLauncher#nodeVariables} are still in it, since its command may need them.
         */
        public Map<String, String> portableEnvironment() {
            return NodeVariables.of(settings, List.of()).without(settings.environment());
        }

        /** Returns how long a host may stay silent before it counts as lost. */
        public Duration silenceLimit() {
            return Timeouts.heartbeat(settings);
        }

        /** Returns whether ranks will open windows on the user's X display. */
        public boolean needsDisplay() {
            return !settings.get(XtermRanks.VARIABLE).isEmpty();
        }
    }

    /**
     * Returns commands that together start one daemon on each target.
     *
     * @throws ProblemException if it cannot reach them
     */
    List<Step> steps(Request request);

    /** Returns whether each daemon starts its own children in the routing tree. Otherwise the head starts all. */
    default boolean launchesAlongTree(Settings settings) {
        return false;
    }

    /**
     * Returns whether, in a job on several nodes, the head's own node is a target too. Its ranks then get what the
     * scheduler gives the others. If not, the head starts them itself. {@code ras_base_launch_orted_on_hn} overrides this.
     */
    default boolean startsDaemonOnHeadNode(Settings settings) {
        return false;
    }

    /** Returns how many commands may be starting at once. */
    default int concurrency(Settings settings) {
        return Integer.MAX_VALUE;
    }

    /** Returns what ranks need in their environment because of how their daemon was started. */
    default Map<String, String> rankVariables() {
        return Map.of();
    }

    /**
     * Returns more names of environment variables that differ from node to node. Ranks take those from their own
     * daemon, and lack them if it does. A name that ends in {@code *} stands for all that start so.
     */
    default Set<String> nodeVariables() {
        return Set.of();
    }
}
