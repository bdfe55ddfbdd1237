package io.orrery.selector;

import static java.util.Objects.requireNonNull;

import io.orrery.mca.Framework;
import io.orrery.mca.Lease;
import io.orrery.mca.Settings;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.osgi.framework.Bundle;
import org.osgi.framework.ServiceReference;

/** Opens the highest version of a component that loads, and keeps winners open between jobs. */
final class Opener {
    /** A component under a lease. */
    record Opened<C>(Candidate candidate, ServiceReference<?> reference, Lease<C> lease) {}

    private final Catalog catalog;
    private final Leases leases;
    private final Map<String, Opened<?>> standing = new HashMap<>();

    Opener(Catalog catalog, Leases leases) {
        this.catalog = catalog;
        this.leases = leases;
    }

    /**
     * Opens a component, and retires the versions below the one that opened.
     *
     * @param versions from the highest down
     * @throws LoadFailure that of the highest version, if none opens
     */
    <C> Opened<C> open(List<Candidate> versions, Class<C> type, Settings settings) throws LoadFailure {
        LoadFailure first = null;
        for (Candidate candidate : versions) {
            try {
                ServiceReference<?> reference = catalog.serviceOf(candidate);
                var opened = new Opened<>(candidate, reference, leases.acquire(candidate, reference, type));
                for (Candidate other : versions) {
                    if (other.version().compareTo(candidate.version()) < 0) {
                        leases.retire(other);
                    }
                }
                return opened;
            } catch (LoadFailure e) {
                reportSkipped(candidate, e, settings);
                first = first == null ? e : first;
            }
        }
        throw requireNonNull(first);
    }

    static void reportSkipped(Candidate candidate, LoadFailure failure, Settings settings) {
        if (settings.get(BaseVariables.SHOW_LOAD_ERRORS)) {
            settings.warn("skipped " + candidate.describe() + ": " + failure.reason());
        }
    }

    /** Keeps a winner open in place of the last one: that of its framework, or of its name if all are selected. */
    synchronized void keepOpen(Framework<?> framework, Opened<?> winner) {
        String seat = framework.name()
                + (framework.selects() == Framework.Selects.ALL
                        ? "/" + winner.candidate().name()
                        : "");
        Opened<?> previous = standing.get(seat);
        if (previous != null && previous.reference().equals(winner.reference())) {
            return;
        }
        try {
            standing.put(
                    seat,
                    new Opened<>(
                            winner.candidate(),
                            winner.reference(),
                            leases.acquire(winner.candidate(), winner.reference(), framework.type())));
        } catch (LoadFailure revokedMeanwhile) {
            standing.remove(seat);
        }
        if (previous != null) {
            previous.lease().close();
        }
    }

    /** Lets go of the winners that are in some bundles. */
    synchronized void closeIdle(Predicate<Bundle> bundles) {
        for (Iterator<Opened<?>> winners = standing.values().iterator(); winners.hasNext(); ) {
            Opened<?> winner = winners.next();
            if (bundles.test(winner.candidate().bundle())) {
                winners.remove();
                winner.lease().close();
            }
        }
    }
}
