package io.orrery.selector.lease;

import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.headline.Headline;
import io.orrery.mca.Lease;
import io.orrery.selector.catalog.Candidate;
import io.orrery.selector.catalog.LoadFailure;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/**
 * Hands out leases. A component is activated for its first lease and deactivated after its last, under a lock of its
 * own. So only those who want that component wait for it, and never one who already has a lease.
 */
public final class Leases {
    private final BundleContext context;
    private final BundleUses uses;
    private final Map<ServiceReference<?>, Activation> activations = new ConcurrentHashMap<>();

    public Leases(BundleContext context, BundleUses uses) {
        this.context = context;
        this.uses = uses;
    }

    /** Returns a lease, after activating the component if it has no other. */
    public <C> Lease<C> acquire(Candidate candidate, ServiceReference<?> reference, Class<C> type) throws LoadFailure {
        if (!uses.add(List.of(candidate.bundle()))) {
            throw new LoadFailure("it has been removed");
        }
        Lease<C> lease = null;
        try {
            var fresh = new Activation(candidate, reference);
            lease = Objects.requireNonNullElse(activations.putIfAbsent(reference, fresh), fresh)
                    .lease(type);
            return lease;
        } finally {
            if (lease == null) {
                uses.release(candidate.bundle());
            }
            if (reference.getBundle() == null) {
                revoke(reference);
            }
        }
    }

    /** Tells the holders of leases that the host is unregistering a service. It takes no lock: the host may hold its own. */
    public void revoke(ServiceReference<?> reference) {
        Activation activation = activations.remove(reference);
        if (activation != null) {
            var problem = new Problem(
                    Headline.COMPONENT_GONE.with(activation.candidate.describe()),
                    "the host stopped, updated or refreshed its bundle",
                    "install a new version beside the old one, and let Orrery remove the old one");
            for (Granted<?> lease : activation.leases) {
                lease.revoked.complete(problem);
            }
        }
    }

    /** One component's service and the leases on it. */
    private final class Activation {
        final Candidate candidate;
        final Set<Granted<?>> leases = ConcurrentHashMap.newKeySet();
        private final ServiceReference<?> reference;

        /** Null while there is no lease. */
        private @Nullable Object service;

        Activation(Candidate candidate, ServiceReference<?> reference) {
            this.candidate = candidate;
            this.reference = reference;
        }

        synchronized <C> Granted<C> lease(Class<C> type) throws LoadFailure {
            if (service == null) {
                service = activate();
            }
            if (!type.isInstance(service)) {
                deactivateIfUnused();
                throw new LoadFailure("its service does not implement " + type.getName());
            }
            var lease = new Granted<>(this, type.cast(service));
            leases.add(lease);
            return lease;
        }

        private Object activate() throws LoadFailure {
            Object activated;
            try {
                activated = context.getService(reference);
            } catch (Throwable e) {
                throw LoadFailure.thrown(candidate.describe(), "activation", e);
            }
            if (activated == null) {
                throw LoadFailure.ofActivation(candidate, context);
            }
            return activated;
        }

        synchronized void end(Granted<?> lease) {
            leases.remove(lease);
            deactivateIfUnused();
        }

        private void deactivateIfUnused() {
            if (leases.isEmpty()) {
                service = null;
                try {
                    context.ungetService(reference);
                } catch (IllegalStateException selectorHasStopped) {
                    // The OSGi framework has then given back all of the selector's services.
                } catch (Throwable e) {
                    var unused = LoadFailure.thrown(candidate.describe(), "deactivation", e);
                }
            }
        }
    }

    private final class Granted<C> implements Lease<C> {
        private final Activation activation;
        private final C component;
        private final CompletableFuture<Problem> revoked = new CompletableFuture<>();
        private final AtomicBoolean closed = new AtomicBoolean();

        Granted(Activation activation, C component) {
            this.activation = activation;
            this.component = component;
        }

        @Override
        public String name() {
            return activation.candidate.name();
        }

        @Override
        public String version() {
            return activation.candidate.version().toString();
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
            if (!closed.getAndSet(true)) {
                activation.end(this);
                uses.release(activation.candidate.bundle());
            }
        }
    }
}
