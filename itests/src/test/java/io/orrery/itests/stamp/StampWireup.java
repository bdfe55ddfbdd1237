package io.orrery.itests.stamp;

import io.orrery.base.ProblemException;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Offer;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import io.orrery.wireup.RankSetup;
import io.orrery.wireup.Wireup;
import io.orrery.wireup.WireupJob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;

/** A vendor's component, which tells each rank its version. */
@Component
@McaComponent(framework = "wireup", component = "stamp", priority = 50, variables = "wireup_stamp_mood")
public final class StampWireup implements Wireup {
    private static final Variable<String> MOOD =
            Variable.string("wireup_stamp_mood", "How it answers a query").atLevel(1);

    private final String version;

    @Activate
    public StampWireup(BundleContext context) throws IOException {
        version = context.getBundle().getVersion().toString();
        if (version.startsWith("6")
                || (version.startsWith("8")
                        && Files.readString(Path.of("/proc/sys/kernel/hostname"))
                                .startsWith("n2"))) {
            throw new IllegalStateException("no licence");
        }
    }

    @Override
    public Offer query(Settings settings) {
        return switch (settings.get(MOOD)) {
            case "shy" -> new Offer.Decline("it is shy");
            case "buggy" -> throw new IllegalStateException("a bug");
            case "fatal" -> throw new ProblemException("the stamp is broken", "", "");
            default -> new Offer.Accept(50);
        };
    }

    @Override
    public List<Variable<?>> variables() {
        return List.of(MOOD);
    }

    @Override
    public Session open(WireupJob job) {
        return new Session() {
            @Override
            public void prepare(RankSetup rank) {
                rank.set("STAMP", version);
            }

            @Override
            public void close() {}
        };
    }
}
