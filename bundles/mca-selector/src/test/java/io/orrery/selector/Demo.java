package io.orrery.selector;

import io.orrery.mca.Offer;
import io.orrery.mca.Selectable;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.List;
import java.util.Map;
import org.osgi.framework.BundleContext;

/** The component that every test bundle declares. What each call does is up to the test. */
public final class Demo implements Selectable {
    /** A service that hears of each call, as in {@code a 1.0.0 query}, and may throw or block. */
    public interface Script {
        void on(String call) throws Throwable;
    }

    private final Script script;
    private final String name;
    private final int priority;

    public Demo(BundleContext context, Map<String, Object> properties) throws Throwable {
        script = context.getService(context.getServiceReference(Script.class));
        name = properties.get("mca.component") + " " + context.getBundle().getVersion();
        priority = (Integer) properties.get("mca.priority");
        script.on(name + " constructor");
    }

    public void activate() {
        play("activate");
    }

    public void deactivate() {
        play("deactivate");
    }

    @Override
    public List<Variable<?>> variables() {
        play("variables");
        return List.of();
    }

    @Override
    public Offer query(Settings settings) {
        play("query");
        return priority < 0 ? new Offer.Decline("not today") : new Offer.Accept(priority);
    }

    /** Throws checked exceptions too, as code in other JVM languages does. */
    @SuppressWarnings("unchecked")
    private <E extends Throwable> void play(String call) throws E {
        try {
            script.on(name + " " + call);
        } catch (Throwable e) {
            throw (E) e;
        }
    }
}
