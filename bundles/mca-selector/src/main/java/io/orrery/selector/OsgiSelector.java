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
import io.orrery.selector.catalog.BundleStarter;
import io.orrery.selector.catalog.Candidate;
import io.orrery.selector.catalog.Catalog;
import io.orrery.selector.catalog.ComponentPath;
import io.orrery.selector.catalog.Faults;
import io.orrery.selector.catalog.LoadFailure;
import io.orrery.selector.catalog.Memo;
import io.orrery.selector.lease.BundleUses;
import io.orrery.selector.lease.Leases;
import io.orrery.selector.lease.Opener;
import io.orrery.selector.select.SelectionRound;
import io.orrery.selector.swap.HotSwap;
import io.orrery.selector.variables.JobContext;
import io.orrery.selector.variables.Registry;
import io.orrery.selector.variables.Snapshot;
import io.orrery.selector.variables.Sources;
import io.orrery.support.Installer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.osgi.framework.AllServiceListener;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;

/**
 * The selector, over the bundles and services of one OSGi framework. Any number of threads may call it. No file is read,
 * and no component is called, under a lock that another file or component needs.
 */
@Component(
        service = {Selector.class, Installer.class},
        configurationPid = Installation.PID)
public final class OsgiSelector implements Selector, Installer {

    private final BundleContext context;
    private final ComponentPath componentPath;
    private final Catalog catalog;
    private final Opener opener;
    private final HotSwap hotSwap;
    private final BundleUses uses;
    private final Declared declared;

    /** By whether it covers all built-in components, or only those that have been installed so far. */
    private final Memo<Boolean, Known> known = new Memo<>();

    private final AllServiceListener serviceListener;
    private final SynchronousBundleListener bundleListener;
    private volatile Installation installation;

    /** The variables that are known without loading a component, and the names of all. */
    private record Known(List<Variable<?>> variables, Set<String> names) {}

    @Activate
    public OsgiSelector(BundleContext context, Map<String, Object> configuration) throws InvalidSyntaxException {
        this.context = context;
        installation = new Installation(context, configuration);
        declared = new Declared(context);
        catalog = new Catalog(context, known::clear);
        // A host that was killed has them in its bundle cache, and the files may have changed since.
        catalog.uninstallOurs();
        componentPath = new ComponentPath(catalog);
        uses = new BundleUses(catalog);
        var leases = new Leases(context, uses);
        opener = new Opener(new BundleStarter(catalog), leases, uses);
        hotSwap = new HotSwap(catalog, opener, this::frameworks);
        serviceListener = event -> {
            if (event.getType() == ServiceEvent.UNREGISTERING) {
                leases.revoke(event.getServiceReference());
            }
            catalog.invalidate();
        };
        bundleListener = event -> catalog.invalidate();
        context.addServiceListener(
                serviceListener,
                "(|(" + Catalog.FRAMEWORK_PROPERTY + "=*)(objectClass=" + Declarations.class.getName() + "))");
        context.addBundleListener(bundleListener);
    }

    /** Without it, a new configuration would restart the selector, and so end all jobs. */
    @Modified
    void configure(Map<String, Object> configuration) {
        installation = new Installation(context, configuration);
    }

    @Deactivate
    void deactivate() {
        closeIdle();
        context.removeServiceListener(serviceListener);
        context.removeBundleListener(bundleListener);
        catalog.uninstallOurs();
    }

    @Override
    public Settings settings(
            Map<String, String> given, Map<String, String> environment, Path directory, Consumer<String> warnings) {
        Sources sources = read(given, jobContext(environment, directory, warnings));
        componentPath.scan(sources.preliminary());

        Known own = known.get(false, this::collectKnown);
        if (sources.namesMoreThan(own.names())) {
            own = known.get(true, this::collectKnown);
        }
        Snapshot settings = sources.complete(own.names());
        // A bad value is refused now, before anything has started.
        for (Variable<?> variable : own.variables()) {
            settings.resolve(variable);
        }
        return settings;
    }

    private static Sources read(Map<String, String> given, JobContext job) {
        var sources = new Sources(given, job);
        Settings first = sources.preliminary();
        Optional<Path> borrowed =
                first.installation().isPresent() ? Optional.empty() : Installation.ofOtherNodes(first);
        return borrowed.isPresent() ? new Sources(given, job.installedIn(borrowed.get())) : sources;
    }

    private Known collectKnown(boolean allBuiltIn) {
        if (allBuiltIn) {
            catalog.installBuiltIn();
        }
        Registry registry = declared.baseVariables();
        var variables = new ArrayList<Variable<?>>();
        for (Inventory.Declared base : registry.declared()) {
            variables.add(base.variable());
        }
        var names = new TreeSet<>(registry.names());
        for (Candidate candidate : catalog.candidates()) {
            names.addAll(candidate.variableNames());
            for (Variable<?> variable : candidate.standardVariables()) {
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
        Snapshot settings = Snapshot.restore(assignments, jobContext(environment, directory, warnings));
        componentPath.scan(settings);
        return settings;
    }

    private JobContext jobContext(Map<String, String> environment, Path directory, Consumer<String> warnings) {
        return new JobContext(environment, directory, installation.directory(), warnings);
    }

    @Override
    public <C extends Selectable> Selection<C> select(Framework<C> framework, Settings settings) {
        try (BundleUses.Pinned pinned = uses.pin(framework.name())) {
            Selection<C> selection =
                    new SelectionRound<>(framework, (Snapshot) settings, opener).run(pinned.candidates());
            Faults.warnIfLeftOut(framework.name(), selection, settings);
            return selection;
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
    public List<RankJar> rankJars() {
        return hotSwap.rankJars();
    }

    @Override
    public List<Framework<?>> frameworks() {
        return declared.frameworks();
    }

    @Override
    public Inventory inventory(Settings settings) {
        Registry registry = declared.baseVariables();
        var components = new ArrayList<Inventory.Installed>();
        for (Framework<?> framework : frameworks()) {
            try (BundleUses.Pinned pinned = uses.pin(framework.name())) {
                for (List<Candidate> versions : pinned.candidates().values()) {
                    describe(framework, versions, settings, registry).ifPresent(components::add);
                }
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
            opened = opener.openNewest(versions, framework.type(), settings);
        } catch (LoadFailure alreadyReported) {
            return Optional.empty();
        }
        Candidate candidate = opened.candidate();
        try (Lease<C> lease = opened.lease()) {
            registry.add(framework.name(), candidate.name(), lease.get().variables());
            registry.add(framework.name(), candidate.name(), candidate.standardVariables());
        } catch (Throwable e) {
            LoadFailure.thrown(candidate.describe(), "variables()", e).warnSkipped(candidate.describe(), settings);
            return Optional.empty();
        }
        return Optional.of(catalog.describe(candidate, framework));
    }

    @Override
    public void closeIdle() {
        opener.closeIdle();
    }
}
