package io.orrery.pmix.simple;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.pmi.Launchers;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import io.orrery.support.Ranges;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;

/** Speaks the PMI-1 wire protocol on PMI_FD, to Hydra or any server like it. It needs no native library of theirs. */
@Component
@McaComponent(framework = "pmix", component = SimplePmix.NAME, priority = SimplePmix.PRIORITY, whenSet = "PMI_FD")
public final class SimplePmix implements Pmix {
    static final String NAME = "simple";
    static final int PRIORITY = 15;

    @Override
    public Offer query(Settings settings) {
        for (String name : List.of("PMI_RANK", "PMI_SIZE")) {
            if (!Ranges.isNumber(settings.environment().getOrDefault(name, ""), 9)) {
                return new Offer.Decline(name + " is unset, or is not a number");
            }
        }
        return Launchers.declineWithoutPmiFd(settings, NAME).orElse(new Offer.Accept(PRIORITY));
    }

    @Override
    public Connection connect(Settings settings) {
        Map<String, String> environment = settings.environment();
        return new WireConnection(
                Launchers.claimPmiFd(settings, NAME),
                Integer.parseInt(environment.getOrDefault("PMI_RANK", "")),
                Integer.parseInt(environment.getOrDefault("PMI_SIZE", "")));
    }
}
