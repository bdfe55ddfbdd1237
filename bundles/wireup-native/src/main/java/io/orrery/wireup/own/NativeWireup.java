package io.orrery.wireup.own;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import org.osgi.service.component.annotations.Component;

/** Serves Orrery's own protocol, which Java ranks speak, on a Unix socket for each job. */
@Component
@McaComponent(framework = "wireup", component = "native", priority = NativeWireup.PRIORITY)
public final class NativeWireup implements Wireup {
    static final int PRIORITY = 60;

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(PRIORITY);
    }

    @Override
    public Session open(WireupJob job) {
        return new NativeSession(job);
    }
}
