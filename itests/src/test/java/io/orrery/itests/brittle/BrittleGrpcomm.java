package io.orrery.itests.brittle;

import io.orrery.grpcomm.Contribution;
import io.orrery.grpcomm.Group;
import io.orrery.grpcomm.Grpcomm;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** A vendor's component that throws at the first message. It stands behind the built-in ones, unless a job raises it. */
@Component
@McaComponent(framework = "grpcomm", component = "brittle", priority = 1)
public final class BrittleGrpcomm implements Grpcomm {
    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(1);
    }

    @Override
    public boolean gathersAmong(int daemons) {
        return true;
    }

    @Override
    public Allgather allgather(Group group, Contribution own) {
        group.send((group.index() + 1) % group.daemons().size(), 0, List.of(own));
        return (round, contributions) -> {
            throw new AssertionError("it is brittle");
        };
    }
}
