package io.orrery.selector;

import io.orrery.mca.McaComponent;
import io.orrery.support.Shelf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRevision;

/** Knows which components are installed, and finds their services. */
final class Catalog {
    static final String FRAMEWORK_PROPERTY = McaComponent.PREFIX_ + "framework";
    private static final String COMPONENT_PROPERTY = McaComponent.PREFIX_ + "component";
    private static final String PRIORITY_PROPERTY = McaComponent.PREFIX_ + "priority";

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final long POLL_MILLIS = 10;

    private final BundleContext context;
    private final ComponentPath componentPath;

    private final Set<Long> overdueBundles = ConcurrentHashMap.newKeySet();

    Catalog(BundleContext context, ComponentPath componentPath) {
        this.context = context;
        this.componentPath = componentPath;
    }

    /** Returns all components of all frameworks, in the order of their installation. */
    List<Candidate> candidates() {
        var candidates = new ArrayList<Candidate>();
        for (Bundle bundle : context.getBundles()) {
            for (BundleCapability promise : promisesOf(bundle)) {
                Map<String, Object> facts = promise.getAttributes();
                candidates.add(new Candidate(
                        String.valueOf(facts.get("framework")),
                        String.valueOf(facts.get("component")),
                        number(facts.get("priority")),
                        strings(facts.get("variables")),
                        strings(facts.get("whenSet")),
                        bundle));
            }
        }
        for (ServiceReference<?> service : services()) {
            Bundle bundle = service.getBundle();
            if (bundle != null && promisesOf(bundle).isEmpty()) {
                candidates.add(new Candidate(
                        String.valueOf(service.getProperty(FRAMEWORK_PROPERTY)),
                        String.valueOf(service.getProperty(COMPONENT_PROPERTY)),
                        number(service.getProperty(PRIORITY_PROPERTY)),
                        strings(service.getProperty(McaComponent.PREFIX_ + "variables")),
                        strings(service.getProperty(McaComponent.PREFIX_ + "whenSet")),
                        bundle));
            }
        }
        return candidates;
    }

    /** Returns a framework's components by name, each with its versions from the highest down. */
    SortedMap<String, List<Candidate>> candidatesOf(String framework) {
        Shelf shelf = shelf();
        if (shelf != null) {
            shelf.install(framework);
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

    /** Makes {@link #candidates} complete. */
    void installAll() {
        Shelf shelf = shelf();
        if (shelf != null) {
            shelf.installAll();
        }
    }

    private @Nullable Shelf shelf() {
        ServiceReference<Shelf> reference = context.getServiceReference(Shelf.class);
        return reference == null ? null : context.getService(reference);
    }

    static List<BundleCapability> promisesOf(Bundle bundle) {
        BundleRevision revision = bundle.adapt(BundleRevision.class);
        return revision == null ? List.of() : revision.getDeclaredCapabilities(McaComponent.NAMESPACE);
    }

    /**
     * Returns the component's service, after starting its bundle or waiting for the host to do so.
     *
     * @throws LoadFailure if there is none
     */
    ServiceReference<?> serviceOf(Candidate candidate) throws LoadFailure {
        Bundle bundle = candidate.bundle();
        ServiceReference<?> service = find(candidate);
        // A host with a shelf leaves the starting of components to us.
        if (service == null && (shelf() != null || componentPath.installed(bundle))) {
            start(bundle);
            service = find(candidate);
        } else if (service == null && !overdueBundles.contains(bundle.getBundleId())) {
            service = await(candidate);
        }
        if (service == null) {
            throw new LoadFailure(
                    bundle.getState() == Bundle.ACTIVE
                            ? "its bundle has started but publishes no service; check its references"
                            : "its bundle is not started");
        }
        return service;
    }

    /** One at a time: a bundle counts as started before its services are there, so a second caller would miss them. */
    private synchronized void start(Bundle bundle) throws LoadFailure {
        try {
            bundle.start(Bundle.START_TRANSIENT);
        } catch (BundleException | IllegalStateException e) {
            throw LoadFailure.of(e);
        }
    }

    /** A host starts bundles in any order, so a promised service may be on its way. Each is waited for once. */
    private @Nullable ServiceReference<?> await(Candidate candidate) {
        overdueBundles.add(candidate.bundle().getBundleId());
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        ServiceReference<?> service = null;
        try {
            while (service == null && System.nanoTime() - deadline < 0) {
                Thread.sleep(POLL_MILLIS);
                service = find(candidate);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return service;
    }

    private @Nullable ServiceReference<?> find(Candidate candidate) {
        for (ServiceReference<?> service : services()) {
            if (candidate.bundle().equals(service.getBundle())
                    && candidate.framework().equals(service.getProperty(FRAMEWORK_PROPERTY))
                    && candidate.name().equals(service.getProperty(COMPONENT_PROPERTY))) {
                return service;
            }
        }
        return null;
    }

    private List<ServiceReference<?>> services() {
        try {
            ServiceReference<?>[] services = context.getAllServiceReferences(null, "(" + FRAMEWORK_PROPERTY + "=*)");
            return services == null ? List.of() : List.of(services);
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static int number(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.intValue();
        }
        return value instanceof String text && text.matches("-?\\d{1,9}") ? Integer.parseInt(text) : 0;
    }

    private static List<String> strings(@Nullable Object value) {
        if (value instanceof String[] array) {
            return List.of(array);
        }
        if (value instanceof Collection<?> items) {
            var strings = new ArrayList<String>();
            for (Object item : items) {
                strings.add(String.valueOf(item));
            }
            return strings;
        }
        return value == null ? List.of() : Sources.split(value.toString(), ",");
    }
}
