package io.orrery.grpcomm.brks;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.DoublingRounds;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import org.osgi.service.component.annotations.Component;

/** In each of ceil(log2(n)) rounds, a daemon sends to the one that distance below it, around the ring. */
@Component
@McaComponent(framework = "grpcomm", component = "brks", priority = Bruck.PRIORITY)
public final class Bruck implements Grpcomm {
    static final int PRIORITY = 50;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public boolean gathersAmong(int daemons) {
        return true;
    }

    @Override
    public boolean usesPeerLinks() {
        return true;
    }

    @Override
    public Allgather allgather(Group group, Contribution own) {
        return new DoublingRounds(
                group,
                own,
                distance ->
                        Math.floorMod(group.index() - distance, group.daemons().size()));
    }
}
