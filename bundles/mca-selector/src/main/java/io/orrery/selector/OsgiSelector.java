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
import io.orrery.support.Installer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.osgi.framework.AllServiceListener;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** The selector, over the bundles and services of one OSGi framework. */
@Component(service = {Selector.class, Installer.class})
public final class OsgiSelector implements Selector, Installer {
    /** The framework property that names the distribution's directory. */
    private static final String HOME_PROPERTY = "orrery.home";

    private final BundleContext context;
    private final ComponentPath componentPath;
    private final Catalog catalog;
    private final Opener opener;
    private final HotSwap hotSwap;
    private final ReadWriteLock selections = new ReentrantReadWriteLock();
    /** With and without the components that the launcher has not installed yet. */
    private final Memo<Boolean, Known> known = new Memo<>();

    private final AllServiceListener serviceListener;
    private final SynchronousBundleListener bundleListener;

    /** The variables that are known without loading a component, and the names of all. */
    private record Known(List<Variable<?>> variables, Set<String> names) {}

    @Activate
    public OsgiSelector(BundleContext context) throws InvalidSyntaxException {
        this.context = context;
        componentPath = new ComponentPath(context);
        catalog = new Catalog(context, componentPath, known::clear);
        var leases = new Leases(context);
        opener = new Opener(catalog, leases);
        hotSwap = new HotSwap(context, catalog, opener, leases, selections.writeLock(), this::frameworks);
        serviceListener = event -> {
            if (event.getType() == ServiceEvent.UNREGISTERING) {
                leases.revoke(event.getServiceReference());
            }
            catalog.forget();
        };
        bundleListener = event -> catalog.forget();
        context.addServiceListener(
                serviceListener,
                "(|(" + Catalog.FRAMEWORK_PROPERTY + "=*)(objectClass=" + Declarations.class.getName() + "))");
        context.addBundleListener(bundleListener);
    }

    @Deactivate
    void deactivate() {
        closeIdle();
        context.removeServiceListener(serviceListener);
        context.removeBundleListener(bundleListener);
        // A hot swap lasts as long as the run-time, and not as long as a host's bundle cache.
        for (Bundle bundle : context.getBundles()) {
            if (bundle.getLocation().startsWith(Catalog.SWAPPED_IN)) {
                Leases.uninstall(bundle);
            }
        }
    }

    @Override
    public Settings settings(
            Map<String, String> given, Map<String, String> environment, Path directory, Consumer<String> warnings) {
        var sources = new Sources(given, surroundings(environment, directory, warnings));
        componentPath.scan(sources.preliminary());

        Known declared = known.get(false, this::declare);
        if (sources.namesMoreThan(declared.names())) {
            declared = known.get(true, this::declare);
        }
        Snapshot settings = sources.complete(declared.names());
        // A bad value is refused now, before anything has started.
        for (Variable<?> variable : declared.variables()) {
            settings.resolve(variable);
        }
        return settings;
    }

    private Known declare(boolean all) {
        if (all) {
            catalog.installAll();
        }
        Registry registry = baseRegistry();
        var variables = new ArrayList<Variable<?>>();
        for (Inventory.Declared declared : registry.declared()) {
            variables.add(declared.variable());
        }
        var names = new TreeSet<>(registry.names());
        for (Candidate candidate : catalog.candidates()) {
            names.addAll(candidate.variableNames());
            for (Variable<?> variable : BaseVariables.of(candidate)) {
                names.add(variable.name());
                variables.add(variable);
            }
        }
        return new Known(variables, names);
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
        selections.readLock().lock();
        try {
            return new Election<>(framework, (Snapshot) settings, opener).hold(catalog.candidatesOf(framework.name()));
        } finally {
            selections.readLock().unlock();
        }
    }

    @Override
    public Change prepareInstall(byte[] jar) {
        return hotSwap.prepareInstall(jar);
    }

    @Override
    public Change prepareRemoval(String name) {
        return hotSwap.prepareRemoval(name);
    }

    @Override
    public List<Inventory.Installed> installed() {
        return hotSwap.installed();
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
        return Optional.of(candidate.asInstalled(framework));
    }

    @Override
    public void closeIdle() {
        opener.closeIdle(bundle -> true);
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
