package io.orrery.selector;

import io.orrery.mca.Declarations;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Lease;
import io.orrery.mca.Selectable;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.osgi.framework.AllServiceListener;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** The selector, over the bundles and services of one OSGi framework. */
@Component(service = Selector.class)
public final class OsgiSelector implements Selector {
    /** The framework property that names the distribution's directory. */
    private static final String HOME_PROPERTY = "orrery.home";

    private final BundleContext context;
    private final ComponentPath componentPath;
    private final Catalog catalog;
    private final Opener opener;
    private final AllServiceListener revoker;

    @Activate
    public OsgiSelector(BundleContext context) throws InvalidSyntaxException {
        this.context = context;
        componentPath = new ComponentPath(context);
        catalog = new Catalog(context, componentPath);
        var leases = new Leases(context);
        opener = new Opener(catalog, leases);
        revoker = event -> {
            if (event.getType() == ServiceEvent.UNREGISTERING) {
                leases.revoke(event.getServiceReference());
            }
        };
        context.addServiceListener(revoker, "(" + Catalog.FRAMEWORK_PROPERTY + "=*)");
    }

    @Deactivate
    void deactivate() {
        closeIdle();
        context.removeServiceListener(revoker);
    }

    @Override
    public Settings settings(
            Map<String, String> given, Map<String, String> environment, Path directory, Consumer<String> warnings) {
        var sources = new Sources(given, surroundings(environment, directory, warnings));
        componentPath.scan(sources.preliminary());

        Registry registry = baseRegistry();
        var variables = new ArrayList<Variable<?>>();
        for (Inventory.Declared declared : registry.declared()) {
            variables.add(declared.variable());
        }
        var names = new TreeSet<>(registry.names());
        if (sources.namesMoreThan(names)) {
            catalog.installAll();
        }
        for (Candidate candidate : catalog.candidates()) {
            names.addAll(candidate.variableNames());
            for (Variable<?> variable : BaseVariables.of(candidate)) {
                names.add(variable.name());
                variables.add(variable);
            }
        }
        Snapshot settings = sources.complete(names);
        // A bad value is refused now, before anything has started.
        for (Variable<?> variable : variables) {
            settings.resolve(variable);
        }
        return settings;
    }

    @Override
    public Settings restore(
            Map<String, String> assignments,
            Map<String, String> environment,
            Path directory,
            Consumer<String> warnings) {
        Snapshot settings = Snapshot.restore(assignments, surroundings(environment, directory, warnings));
        componentPath.scan(settings);
        return settings;
    }

    private Surroundings surroundings(Map<String, String> environment, Path directory, Consumer<String> warnings) {
        String home = context.getProperty(HOME_PROPERTY);
        return new Surroundings(
                environment, directory, home == null ? Optional.empty() : Optional.of(Path.of(home)), warnings);
    }

    @Override
    public <C extends Selectable> Selection<C> select(Framework<C> framework, Settings settings) {
        return new Election<>(framework, (Snapshot) settings, opener).hold(catalog.candidatesOf(framework.name()));
    }

    @Override
    public List<Framework<?>> frameworks() {
        var byName = new TreeMap<String, Framework<?>>();
        for (Declarations declarations : declarations()) {
            for (Framework<?> framework : declarations.frameworks()) {
                byName.put(framework.name(), framework);
            }
        }
        return List.copyOf(byName.values());
    }

    @Override
    public Inventory inventory(Settings settings) {
        Registry registry = baseRegistry();
        var components = new ArrayList<Inventory.Installed>();
        for (Framework<?> framework : frameworks()) {
            for (List<Candidate> versions :
                    catalog.candidatesOf(framework.name()).values()) {
                describe(framework, versions, settings, registry).ifPresent(components::add);
            }
        }
        var variables = new ArrayList<>(registry.declared());
        variables.sort(Comparator.comparing(Inventory.Declared::framework));
        return new Inventory(List.copyOf(components), List.copyOf(variables));
    }

    private <C extends Selectable> Optional<Inventory.Installed> describe(
            Framework<C> framework, List<Candidate> versions, Settings settings, Registry registry) {
        Opener.Opened<C> opened;
        try {
            opened = opener.open(versions, framework.type(), settings);
        } catch (LoadFailure alreadyReported) {
            return Optional.empty();
        }
        Candidate candidate = opened.candidate();
        try (Lease<C> lease = opened.lease()) {
            registry.add(framework.name(), candidate.name(), lease.get().variables());
            registry.add(framework.name(), candidate.name(), BaseVariables.of(candidate));
        } catch (RuntimeException | LinkageError e) {
            Opener.reportSkipped(candidate, LoadFailure.of(e), settings);
            return Optional.empty();
        }
        return Optional.of(new Inventory.Installed(
                framework.name(),
                candidate.name(),
                candidate.version().toString(),
                apiVersion(framework, candidate),
                candidate.location()));
    }

    /** Returns the version of the framework's package that the component is wired to. */
    private static String apiVersion(Framework<?> framework, Candidate candidate) {
        for (BundleWire wire :
                candidate.bundle().adapt(BundleWiring.class).getRequiredWires(BundleRevision.PACKAGE_NAMESPACE)) {
            Map<String, Object> exported = wire.getCapability().getAttributes();
            if (framework.type().getPackageName().equals(exported.get(BundleRevision.PACKAGE_NAMESPACE))) {
                return String.valueOf(exported.get(Constants.VERSION_ATTRIBUTE));
            }
        }
        return Version.emptyVersion.toString();
    }

    @Override
    public void closeIdle() {
        opener.closeIdle();
    }

    private Registry baseRegistry() {
        var registry = new Registry();
        registry.addBase(BaseVariables.ALL);
        for (Declarations declarations : declarations()) {
            registry.addBase(declarations.variables());
            for (Framework<?> framework : declarations.frameworks()) {
                registry.addBase(List.of(
                        BaseVariables.selectionList(framework.name()), BaseVariables.verbosity(framework.name())));
            }
        }
        return registry;
    }

    /** The services are not given back: they are immutable lists, wanted again for the next job. */
    private List<Declarations> declarations() {
        var found = new ArrayList<Declarations>();
        try {
            for (ServiceReference<Declarations> reference : context.getServiceReferences(Declarations.class, null)) {
                Declarations declarations = context.getService(reference);
                if (declarations != null) {
                    found.add(declarations);
                }
            }
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
        return found;
    }
}
