package io.orrery.grpcomm;

import io.orrery.mca.Framework;
import io.orrery.mca.Selectable;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The algorithms of xcast and allgather, as state machines without I/O. The framework matches messages to
 * collectives, and holds those that arrive before this daemon has joined. All calls come from one thread.
 */
@ConsumerType
public interface Grpcomm extends Selectable {
    Framework<Grpcomm> FRAMEWORK =
            new Framework<>("grpcomm", Grpcomm.class, Framework.Selects.ALL, "How do daemons xcast and allgather?");

    /** Returns the daemons to which this one relays an xcast, which starts at daemon 0; nothing if it has no xcast. */
    default Optional<List<Integer>> xcastTargets(RoutingTree tree, int self) {
        return Optional.empty();
    }

    /** Returns whether it gathers among so many daemons. All must agree, so nothing else may decide. */
    boolean gathersAmong(int daemons);

    /**
     * Returns whether its allgathers send between daemons that are far apart in the tree, and should get links of their
     * own for that. Its messages arrive once and in order either way. All daemons must agree.
     */
    default boolean usesPeerLinks() {
        return false;
    }

    /** Starts this daemon's part in an allgather, and returns what takes the peers' messages. */
    Allgather allgather(Group group, Contribution own);

    /** One daemon's part in one allgather. */
    @ConsumerType
    interface Allgather {
        /** Takes what a peer sent. Those of different peers come in any order. */
        void onMessage(int round, List<Contribution> contributions);
    }
}
