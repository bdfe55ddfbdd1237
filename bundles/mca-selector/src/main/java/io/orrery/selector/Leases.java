package io.orrery.selector;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.mca.Lease;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;

/**
 * Counts the leases on each component. A component is open from its first lease to its last, and a version that a
 * higher one has replaced is uninstalled after its last.
 */
final class Leases {
    private final BundleContext context;
    private final Map<ServiceReference<?>, Holding> holdings = new ConcurrentHashMap<>();
    private final Set<Bundle> replaced = new HashSet<>();

    Leases(BundleContext context) {
        this.context = context;
    }

    /** One open component. */
    private record Holding(
            Candidate candidate, ServiceReference<?> reference, Object service, Set<Granted<?>> leases) {}

    synchronized <C> Lease<C> acquire(Candidate candidate, ServiceReference<?> reference, Class<C> type)
            throws LoadFailure {
        Holding holding = holdings.get(reference);
        if (holding == null) {
            Object service = context.getService(reference);
            if (service == null) {
                throw LoadFailure.ofActivation(candidate.bundle(), context);
            }
            if (!type.isInstance(service)) {
                context.ungetService(reference);
                throw new LoadFailure("its service does not implement " + type.getName());
            }
            holding = new Holding(candidate, reference, service, ConcurrentHashMap.newKeySet());
            holdings.put(reference, holding);
        }
        var lease = new Granted<>(holding, type.cast(holding.service()));
        holding.leases().add(lease);
        if (reference.getBundle() == null) {
            revoke(reference);
        }
        return lease;
    }

    /** Marks a version as replaced by a higher one. */
    synchronized void retire(Candidate old) {
        replaced.add(old.bundle());
        uninstallIfUnused(old.bundle());
    }

    /** The host is unregistering a service. This takes no lock, because the host may hold its own. */
    void revoke(ServiceReference<?> reference) {
        Holding holding = holdings.remove(reference);
        if (holding != null) {
            var problem = new Problem(
                    holding.candidate().describe() + " went away while in use",
                    "the host stopped, updated or refreshed its bundle",
                    "install a new version beside the old one, and let Orrery remove the old one");
            for (Granted<?> lease : holding.leases()) {
                lease.revoked.complete(problem);
            }
        }
    }

    private synchronized void release(Granted<?> lease) {
        Holding holding = lease.holding;
        if (holding.leases().remove(lease)
                && holding.leases().isEmpty()
                && holdings.remove(holding.reference()) != null) {
            context.ungetService(holding.reference());
            uninstallIfUnused(holding.candidate().bundle());
        }
    }

    private void uninstallIfUnused(Bundle bundle) {
        for (Holding holding : holdings.values()) {
            if (holding.candidate().bundle().equals(bundle)) {
                return;
            }
        }
        // A bundle that holds other components as well still has work to do.
        if (replaced.remove(bundle) && Catalog.promisesOf(bundle).size() == 1) {
            uninstall(bundle);
        }
    }

    static void uninstall(Bundle bundle) {
        try {
            bundle.uninstall();
        } catch (BundleException | IllegalStateException e) {
            System.getLogger("io.orrery").log(System.Logger.Level.WARNING, "cannot uninstall " + bundle, e);
        }
    }

    private final class Granted<C> implements Lease<C> {
        private final Holding holding;
        private final C component;
        private final CompletableFuture<Problem> revoked = new CompletableFuture<>();

        Granted(Holding holding, C component) {
            this.holding = holding;
            this.component = component;
        }

        @Override
        public String name() {
            return holding.candidate().name();
        }

        @Override
        public String version() {
            return holding.candidate().version().toString();
        }

        @Override
        public C get() {
            if (revoked.isDone()) {
                throw new ProblemException(revoked.join());
            }
            return component;
        }

        @Override
        public void onRevoked(Consumer<Problem> listener) {
            var unused = revoked.thenAccept(listener);
        }

        @Override
        public void close() {
            release(this);
        }
    }
}
