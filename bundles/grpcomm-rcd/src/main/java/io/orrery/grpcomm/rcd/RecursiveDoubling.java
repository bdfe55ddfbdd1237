package io.orrery.grpcomm.rcd;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.DoublingRounds;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import org.osgi.service.component.annotations.Component;

/** In each of log2(n) rounds, a daemon swaps all that it holds with the one whose index differs in one bit. */
@Component
@McaComponent(framework = "grpcomm", component = "rcd", priority = RecursiveDoubling.PRIORITY)
public final class RecursiveDoubling implements Grpcomm {
    static final int PRIORITY = 80;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public boolean gathersAmong(int daemons) {
        return Integer.bitCount(daemons) == 1;
    }

    @Override
    public boolean usesPeerLinks() {
        return true;
    }

    @Override
    public Allgather allgather(Group group, Contribution own) {
        return new DoublingRounds(group, own, distance -> group.index() ^ distance);
    }
}
