package io.orrery.grpcomm.direct;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.grpcomm.RoutingTree;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Follows the routing tree: an xcast goes down it, and an allgather goes up and then down. */
@Component
@McaComponent(framework = "grpcomm", component = "direct", priority = Direct.PRIORITY)
public final class Direct implements Grpcomm {
    static final int PRIORITY = 85;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Optional<List<Integer>> xcastTargets(RoutingTree tree, int self) {
        return Optional.of(tree.childrenOf(self));
    }

    @Override
    public boolean gathersAmong(int daemons) {
        return true;
    }

    @Override
    public Allgather allgather(Group group, Contribution own) {
        return new TreeGather(group, own);
    }
}
