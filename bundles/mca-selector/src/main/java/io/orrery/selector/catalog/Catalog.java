package io.orrery.selector.catalog;

import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.McaComponent;
import io.orrery.support.BuiltInComponents;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/**
 * Knows which components are installed, from manifests and service properties. It runs none of their code, and so never
 * waits for one.
 */
public final class Catalog {
    public static final String FRAMEWORK_PROPERTY = McaComponent.PREFIX_ + "framework";
    private static final String COMPONENT_PROPERTY = McaComponent.PREFIX_ + "component";

    private final BundleContext context;
    private final Runnable onChange;

    /** Bundles that have been shown or hidden. Any other is visible, unless a hot swap is still preparing it. */
    private final Map<Bundle, Boolean> visible = new WeakHashMap<>();

    private final Memo<String, SortedMap<String, List<Candidate>>> byFramework = new Memo<>();
    private final Memo<String, Optional<ServiceReference<?>>> serviceByCandidate = new Memo<>();

    /** @param onChange runs when the answers may have changed, and must not block */
    public Catalog(BundleContext context, Runnable onChange) {
        this.context = context;
        this.onChange = onChange;
    }

    /** Drops the remembered answers, because a bundle or a service has come or gone. */
    public void invalidate() {
        byFramework.clear();
        serviceByCandidate.clear();
        onChange.run();
    }

    /** Shows or hides the components of some bundles. A selection sees all of the change or none of it. */
    public void setVisible(List<Bundle> bundles, boolean shown) {
        synchronized (visible) {
            for (Bundle bundle : bundles) {
                visible.put(bundle, shown);
            }
        }
        invalidate();
    }

    /** Returns all components of all frameworks, in the order of their installation. */
    public List<Candidate> candidates() {
        var candidates = new ArrayList<Candidate>();
        // The lock spans the listing, so that a swap cannot both uninstall the old version and hide the new one from
        // it.
        synchronized (visible) {
            for (Bundle bundle : context.getBundles()) {
                if (isVisible(bundle)) {
                    candidates.addAll(Candidate.declaredBy(bundle));
                }
            }
            for (ServiceReference<?> service : services()) {
                Bundle bundle = service.getBundle();
                if (bundle != null
                        && isVisible(bundle)
                        && Candidate.declaredBy(bundle).isEmpty()) {
                    candidates.add(Candidate.of(bundle, name -> service.getProperty(McaComponent.PREFIX_ + name)));
                }
            }
        }
        return candidates;
    }

    private boolean isVisible(Bundle bundle) {
        return visible.getOrDefault(bundle, !Candidate.isSwappedIn(bundle));
    }

    /** Returns a framework's components by name, each with its versions from the highest down. */
    public SortedMap<String, List<Candidate>> candidatesOf(String framework) {
        return byFramework.get(framework, this::list);
    }

    private SortedMap<String, List<Candidate>> list(String framework) {
        BuiltInComponents builtIn = builtInComponents();
        if (builtIn != null) {
            builtIn.install(framework);
        }
        var byName = new TreeMap<String, List<Candidate>>();
        for (Candidate candidate : candidates()) {
            if (candidate.framework().equals(framework)) {
                List<Candidate> versions = byName.computeIfAbsent(candidate.name(), name -> new ArrayList<>());
                versions.add(candidate);
                versions.sort((a, b) -> b.version().compareTo(a.version()));
            }
        }
        return byName;
    }

    /** Installs the built-in components that have not been wanted so far, so that {@link #candidates} is complete. */
    public void installBuiltIn() {
        BuiltInComponents builtIn = builtInComponents();
        if (builtIn != null) {
            builtIn.installAll();
        }
    }

    /** Installs a jar that is not Orrery's own, and so must import what it uses. */
    public Bundle install(String location, byte[] jar) throws BundleException {
        BuiltInComponents builtIn = builtInComponents();
        if (builtIn != null) {
            builtIn.installExports();
        }
        return context.installBundle(location, new ByteArrayInputStream(jar));
    }

    /** Describes a component, with the version of its framework's package that it uses: 0.0.0 until it is resolved. */
    public Inventory.Installed describe(Candidate candidate, Framework<?> framework) {
        String api = framework.type().getPackageName();
        BundleWiring wiring = candidate.bundle().adapt(BundleWiring.class);
        var offers = new ArrayList<BundleCapability>();
        if (wiring != null) {
            for (BundleWire wire : wiring.getRequiredWires(BundleRevision.PACKAGE_NAMESPACE)) {
                offers.add(wire.getCapability());
            }
            // The launcher's own bundles share a class loader, and have no wires.
            installBuiltIn();
            for (Bundle bundle : context.getBundles()) {
                BundleRevision revision = bundle.adapt(BundleRevision.class);
                if (revision != null && !isOurs(bundle)) {
                    offers.addAll(revision.getDeclaredCapabilities(BundleRevision.PACKAGE_NAMESPACE));
                }
            }
        }
        for (BundleCapability offer : offers) {
            if (api.equals(offer.getAttributes().get(BundleRevision.PACKAGE_NAMESPACE))) {
                return candidate.asInstalled(
                        String.valueOf(offer.getAttributes().get(Constants.VERSION_ATTRIBUTE)));
            }
        }
        return candidate.asInstalled(Version.emptyVersion.toString());
    }

    /** Returns the visible bundle that has all that this jar has, byte for byte. */
    public Optional<Bundle> copyOf(byte[] jar) {
        for (Bundle bundle : context.getBundles()) {
            boolean shown;
            synchronized (visible) {
                shown = isVisible(bundle);
            }
            if (shown && BundleContents.match(bundle, jar)) {
                return Optional.of(bundle);
            }
        }
        return Optional.empty();
    }

    /** Removes the jars of the component path and of hot swaps. They last as long as the selector, and not as a host's cache. */
    public void uninstallOurs() {
        for (Bundle bundle : context.getBundles()) {
            if (isOurs(bundle)) {
                uninstall(bundle);
            }
        }
    }

    /** Returns whether the selector has installed a bundle. */
    static boolean isOurs(Bundle bundle) {
        return Candidate.isSwappedIn(bundle) || bundle.getLocation().startsWith(Candidate.FROM_PATH);
    }

    /** Stops and removes a bundle, which runs its code and so may block. A failure is only logged. */
    public void uninstall(Bundle bundle) {
        try {
            bundle.uninstall();
        } catch (BundleException | IllegalStateException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.WARNING, "cannot uninstall " + bundle, e);
        }
    }

    /** Returns whether the selector must start a bundle. Orrery's launcher starts no component; other hosts do. */
    boolean isOursToStart(Bundle bundle) {
        return isOurs(bundle) || isInLauncher();
    }

    boolean isInLauncher() {
        return builtInComponents() != null;
    }

    /** Returns the launcher's service. Other hosts install all bundles at once, and have none. */
    private @Nullable BuiltInComponents builtInComponents() {
        ServiceReference<BuiltInComponents> reference = context.getServiceReference(BuiltInComponents.class);
        return reference == null ? null : context.getService(reference);
    }

    /** Returns a component's service, if it is registered. */
    @Nullable
    ServiceReference<?> serviceOf(Candidate candidate) {
        Optional<ServiceReference<?>> known = serviceByCandidate.get(
                candidate.bundle().getBundleId() + candidate.framework() + ":" + candidate.name(),
                key -> search(candidate));
        // OSGi announces that a service is going while it can still be found, so a remembered one may be gone.
        return (known.isPresent() && known.get().getBundle() != null ? known : search(candidate)).orElse(null);
    }

    private Optional<ServiceReference<?>> search(Candidate candidate) {
        for (ServiceReference<?> service : services()) {
            if (candidate.bundle().equals(service.getBundle())
                    && candidate.framework().equals(service.getProperty(FRAMEWORK_PROPERTY))
                    && candidate.name().equals(service.getProperty(COMPONENT_PROPERTY))) {
                return Optional.of(service);
            }
        }
        return Optional.empty();
    }

    private List<ServiceReference<?>> services() {
        try {
            ServiceReference<?>[] services = context.getAllServiceReferences(null, "(" + FRAMEWORK_PROPERTY + "=*)");
            return services == null ? List.of() : List.of(services);
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
