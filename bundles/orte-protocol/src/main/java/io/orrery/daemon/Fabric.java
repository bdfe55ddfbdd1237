package io.orrery.daemon;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.mca.Lease;
import io.orrery.protocol.Launch;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/** How a node reaches the other nodes of its jobs. */
public interface Fabric {
    /** For a job on one node. */
    Fabric ALONE = (job, launch, receiver) -> new Peers() {
        @Override
        public void allgather(
                String channel,
                BitSet ranks,
                byte[] contribution,
                Consumer<List<byte[]>> done,
                Consumer<Problem> failed) {
            done.accept(List.of(contribution));
        }

        @Override
        public void send(int node, String channel, byte[] message) {
            receiver.onMessage(node, channel, message);
        }

        @Override
        public void close() {}
    };

    /** Takes a message from a node of the job, on the loop. */
    interface Receiver {
        void onMessage(int node, String channel, byte[] message);
    }

    /** One job's other nodes, by their index in its map. A channel keeps one protocol apart from the others. */
    interface Peers {
        /**
         * Gathers among the nodes that have one of the ranks. Call it on the loop, where one callback then runs.
         *
         * @param ranks empty for the whole job
         */
        void allgather(
                String channel,
                BitSet ranks,
                byte[] contribution,
                Consumer<List<byte[]>> done,
                Consumer<Problem> failed);

        /** Call it on the loop. */
        void send(int node, String channel, byte[] message);

        /** Returns the job's grpcomm components. A job on one node has none. */
        default List<Lease<Grpcomm>> components() {
            return List.of();
        }

        /** Drops what is pending, and gives the components back. This may block. */
        void close();
    }

    /**
     * Fixes the job's grpcomm components. This may block.
     *
     * @throws ProblemException if they cannot be selected
     */
    Peers open(int job, Launch launch, Receiver receiver);
}
