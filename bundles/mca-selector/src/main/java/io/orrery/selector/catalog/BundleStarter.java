package io.orrery.selector.catalog;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceReference;

/** Gets a component's service registered. A bundle that is slow to start holds up only those who ask for it. */
public final class BundleStarter {
    private static final Duration WAIT_FOR_HOST = Duration.ofSeconds(5);
    private static final long POLL_MILLIS = 10;

    private final Catalog catalog;
    private final Map<Bundle, Object> locks = Collections.synchronizedMap(new WeakHashMap<>());

    /** When the wait for each bundle ends, in {@link System#nanoTime}. Later jobs do not wait for it again. */
    private final Map<Bundle, Long> deadlines = Collections.synchronizedMap(new WeakHashMap<>());

    public BundleStarter(Catalog catalog) {
        this.catalog = catalog;
    }

    /**
     * Returns the component's service, after starting its bundle or waiting for the host to do so.
     *
     * @throws LoadFailure if there is none
     */
    public ServiceReference<?> serviceOf(Candidate candidate) throws LoadFailure {
        Bundle bundle = candidate.bundle();
        ServiceReference<?> service = catalog.serviceOf(candidate);
        if (service == null && catalog.isOursToStart(bundle)) {
            start(candidate);
            service = catalog.serviceOf(candidate);
        } else if (service == null) {
            service = awaitHost(candidate);
        }
        if (service == null) {
            throw new LoadFailure(
                    bundle.getState() == Bundle.ACTIVE
                            ? "its bundle has started but publishes no service; check its references"
                            : "its bundle is not started");
        }
        // In an OSGi host, the rank is the host itself.
        if (Catalog.isOurs(bundle) && catalog.isInLauncher()) {
            RankImports.check(candidate);
        }
        return service;
    }

    private void start(Candidate candidate) throws LoadFailure {
        Object fresh = new Object();
        // A bundle counts as started before its services are there, so a second caller must wait for the first.
        synchronized (Objects.requireNonNullElse(locks.putIfAbsent(candidate.bundle(), fresh), fresh)) {
            try {
                candidate.bundle().start(Bundle.START_TRANSIENT);
            } catch (Throwable e) {
                throw LoadFailure.ofStart(candidate.describe(), e);
            }
        }
    }

    /** A host starts bundles in any order, so the service may be on its way. */
    private @Nullable ServiceReference<?> awaitHost(Candidate candidate) {
        long deadline =
                deadlines.computeIfAbsent(candidate.bundle(), bundle -> System.nanoTime() + WAIT_FOR_HOST.toNanos());
        ServiceReference<?> service = null;
        try {
            while (service == null && System.nanoTime() - deadline < 0) {
                Thread.sleep(POLL_MILLIS);
                service = catalog.serviceOf(candidate);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return service;
    }
}
