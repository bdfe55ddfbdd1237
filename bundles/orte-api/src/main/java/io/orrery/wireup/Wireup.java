package io.orrery.wireup;

import io.orrery.base.ProblemException;
import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import java.util.List;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;

/** A protocol by which ranks find each other. */
@ConsumerType
public interface Wireup extends Selectable {
    Framework<Wireup> FRAMEWORK =
            new Framework<>("wireup", Wireup.class, Framework.Selects.ALL, "Which protocols do I serve to ranks?");

    /**
     * Gets ready for one job on this node, before any of its ranks start. This call may block.
     *
     * @throws ProblemException to fail the job
     */
    Session open(WireupJob job);

    /**
     * Returns the components whose place this one takes in a job, as one that wraps another does. They are not opened.
     */
    default Set<String> replaces(Settings settings) {
        return Set.of();
    }

    /** A component's part in one job. It is called on the node's event thread, and must not block: a call that waits
     * for seconds is interrupted. Whatever a call throws fails this job, and no other.
     */
    @ConsumerType
    interface Session {
        /** Gives a rank what it needs to reach this component. It is called again if the rank is restarted. */
        void prepare(RankSetup rank);

        /** Returns how many descriptors of this process each rank may cost, its sockets included. */
        default int descriptorsPerRank() {
            return 0;
        }

        /** A rank's process has ended, after all that it sent on its socket was delivered. */
        default void ended(int rank) {}

        /**
         * A rank has died between joining and finalizing, here or on another node, and the job {@linkplain WireupJob#survivesDeaths goes
         * on}. Tell this node's ranks. A rank whose node was lost is said to have died of SIGKILL.
         *
         * @param job the name of this job, or of another that descends from the same one by spawns
         * @param signal 0 if it exited
         */
        default void died(String job, int rank, int code, int signal) {}

        /** This component on another node of the job has sent a message. */
        default void onMessage(int node, byte[] message) {}

        /** Returns what this node's ranks are blocked in, so that a hang can be explained. */
        default List<Wait> waits() {
            return List.of();
        }

        /** The job's ranks are gone, on all nodes. */
        void close();
    }
}
