package io.orrery.grpcomm;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The daemons of one allgather, as one of them sees them. */
@ProviderType
public interface Group {
    /** Returns the participants, ascending. */
    List<Integer> daemons();

    /** Returns this daemon's index among them. */
    int index();

    RoutingTree tree();

    /** Sends to the participant with that index. The list must not change afterwards. */
    void send(int index, int round, List<Contribution> contributions);

    /** Ends this daemon's part, with every participant's contribution exactly once, in any order. */
    void complete(List<Contribution> all);
}
