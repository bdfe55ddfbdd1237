package io.orrery.selector;

import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.selector.variables.BaseVariables;
import io.orrery.selector.variables.Registry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/** The frameworks and variables that bundles declare through {@link Declarations} services. */
final class Declared {
    private final BundleContext context;

    Declared(BundleContext context) {
        this.context = context;
    }

    /** Returns the frameworks, by name. */
    List<Framework<?>> frameworks() {
        var byName = new TreeMap<String, Framework<?>>();
        read(byName, null);
        return List.copyOf(byName.values());
    }

    /** Returns the variables that belong to no component. */
    Registry baseVariables() {
        var registry = new Registry();
        registry.addBase(BaseVariables.ALL);
        var frameworks = new TreeMap<String, Framework<?>>();
        read(frameworks, registry);
        for (String framework : frameworks.keySet()) {
            registry.addBase(List.of(BaseVariables.selectionList(framework), BaseVariables.verbosity(framework)));
        }
        return registry;
    }

    /** The services are not given back: they are immutable lists, wanted again for the next job. */
    private void read(Map<String, Framework<?>> frameworks, @Nullable Registry variables) {
        for (ServiceReference<Declarations> reference : references()) {
            try {
                Declarations declarations = context.getService(reference);
                if (declarations != null) {
                    for (Framework<?> framework : declarations.frameworks()) {
                        frameworks.put(framework.name(), framework);
                    }
                    if (variables != null) {
                        variables.addBase(declarations.variables());
                    }
                }
            } catch (Throwable e) {
                // Every job reads the declarations, so one bundle's bug must not stop them all.
                System.getLogger("io.orrery")
                        .log(
                                System.Logger.Level.WARNING,
                                "cannot read the declarations of " + reference.getBundle(),
                                e);
            }
        }
    }

    private Collection<ServiceReference<Declarations>> references() {
        try {
            return context.getServiceReferences(Declarations.class, null);
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
