package io.orrery.itests.relay;

import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.pmix.Connection;
import io.orrery.pmix.Pmix;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** A vendor's component for ranks, which leaves the work to {@code native}. */
@Component
@McaComponent(framework = "pmix", component = "relay", priority = 200)
public final class RelayPmix implements Pmix {
    private final Selector selector;

    @Activate
    public RelayPmix(@Reference Selector selector) {
        this.selector = selector;
    }

    @Override
    public Offer query(Settings settings) {
        return new Offer.Accept(200);
    }

    @Override
    public Connection connect(Settings settings) {
        Settings inner = selector.settings(
                Map.of("pmix", "native"), settings.environment(), settings.directory(), settings::warn);
        return selector.select(Pmix.FRAMEWORK, inner).winners().get(0).get().connect(settings);
    }
}
