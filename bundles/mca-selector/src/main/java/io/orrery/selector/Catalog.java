package io.orrery.selector;

import io.orrery.mca.McaComponent;
import io.orrery.support.BuiltInComponents;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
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

    /** Starts the location of a bundle that was installed into the running container. */
    static final String SWAPPED_IN = "orrery-swap:";

    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final long POLL_MILLIS = 10;

    private final BundleContext context;
    private final ComponentPath componentPath;

    private final Set<Long> overdueBundles = ConcurrentHashMap.newKeySet();

    /** Whether each bundle that a hot swap has decided on takes part. One that it installed does not, until then. */
    private final Map<Bundle, Boolean> decided = Collections.synchronizedMap(new WeakHashMap<>());

    private final Memo<String, SortedMap<String, List<Candidate>>> byFramework = new Memo<>();
    private final Memo<String, Optional<ServiceReference<?>>> serviceByCandidate = new Memo<>();
    private final Runnable onChange;

    /** @param onChange runs when the answers may have changed, and must not block */
    Catalog(BundleContext context, ComponentPath componentPath, Runnable onChange) {
        this.context = context;
        this.componentPath = componentPath;
        this.onChange = onChange;
    }

    /** A bundle or a service has come or gone. */
    void forget() {
        byFramework.clear();
        serviceByCandidate.clear();
        onChange.run();
    }

    void show(Bundle bundle) {
        decided.put(bundle, true);
        forget();
    }

    void hide(Bundle bundle) {
        decided.put(bundle, false);
        forget();
    }

    /** Returns all components of all frameworks, in the order of their installation. */
    List<Candidate> candidates() {
        var candidates = new ArrayList<Candidate>();
        for (Bundle bundle : context.getBundles()) {
            candidates.addAll(promisedBy(bundle));
        }
        for (ServiceReference<?> service : services()) {
            Bundle bundle = service.getBundle();
            if (bundle != null && promisesOf(bundle).isEmpty()) {
                candidates.add(candidate(bundle, name -> service.getProperty(McaComponent.PREFIX_ + name)));
            }
        }
        candidates.removeIf(candidate -> !decided.getOrDefault(
                candidate.bundle(), !candidate.bundle().getLocation().startsWith(SWAPPED_IN)));
        return candidates;
    }

    static List<Candidate> promisedBy(Bundle bundle) {
        var candidates = new ArrayList<Candidate>();
        for (BundleCapability promise : promisesOf(bundle)) {
            candidates.add(candidate(bundle, promise.getAttributes()::get));
        }
        return candidates;
    }

    private static Candidate candidate(Bundle bundle, Function<String, @Nullable Object> facts) {
        return new Candidate(
                String.valueOf(facts.apply("framework")),
                String.valueOf(facts.apply("component")),
                number(facts.apply("priority")),
                strings(facts.apply("variables")),
                strings(facts.apply("whenSet")),
                bundle);
    }

    /** Returns a framework's components by name, each with its versions from the highest down. */
    SortedMap<String, List<Candidate>> candidatesOf(String framework) {
        return byFramework.get(framework, this::list);
    }

    private SortedMap<String, List<Candidate>> list(String framework) {
        BuiltInComponents shelf = shelf();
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
        BuiltInComponents shelf = shelf();
        if (shelf != null) {
            shelf.installAll();
        }
    }

    private @Nullable BuiltInComponents shelf() {
        ServiceReference<BuiltInComponents> reference = context.getServiceReference(BuiltInComponents.class);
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
        // A service is announced while it can still be found, and so a remembered one may be gone.
        Optional<ServiceReference<?>> known = serviceByCandidate.get(
                candidate.bundle().getBundleId() + candidate.framework() + ":" + candidate.name(),
                key -> search(candidate));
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
