package io.orrery.pmix.own;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.pmi.Launchers;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Reaches Orrery's daemon. With no launcher at all, it is the last resort: a job of one. */
@Component
@McaComponent(framework = "pmix", component = "native", priority = NativePmix.PRIORITY)
public final class NativePmix implements Pmix {
    static final int PRIORITY = 100;

    private static final int ALONE_PRIORITY = 1;

    @Override
    public Offer query(Settings settings) {
        if (hasDaemon(settings)) {
            return new Offer.Accept(PRIORITY);
        }
        return Launchers.evidenceOfPeers(settings)
                .<Offer>map(evidence -> new Offer.Decline(
                        "no daemon of Orrery's serves this process, and it must not run alone: " + evidence))
                .orElse(new Offer.Accept(ALONE_PRIORITY));
    }

    private static boolean hasDaemon(Settings settings) {
        Map<String, String> environment = settings.environment();
        return environment.containsKey("ORRERY_SERVER")
                && environment.containsKey("ORRERY_ID")
                && Launchers.declineUnless(settings, Launchers.Kind.ORRERY).isEmpty();
    }

    @Override
    public Connection connect(Settings settings) {
        Map<String, String> environment = settings.environment();
        return hasDaemon(settings)
                ? new DaemonConnection(
                        new Requests(environment.getOrDefault("ORRERY_SERVER", "")),
                        environment.getOrDefault("ORRERY_ID", ""))
                : new AloneConnection();
    }
}
