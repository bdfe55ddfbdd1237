package io.orrery.selector.lease;

import static java.util.Objects.requireNonNull;

import io.orrery.mca.Framework;
import io.orrery.mca.Lease;
import io.orrery.mca.Settings;
import io.orrery.selector.catalog.BundleStarter;
import io.orrery.selector.catalog.Candidate;
import io.orrery.selector.catalog.LoadFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.ServiceReference;

/** Opens the highest version of a component that loads, and keeps winners open between jobs. */
public final class Opener {
    /** A component under a lease. */
    public record Opened<C>(Candidate candidate, ServiceReference<?> reference, Lease<C> lease) {}

    private final BundleStarter starter;
    private final Leases leases;
    private final BundleUses uses;

    /** The last winner of each framework; or of each name, where all are selected. No lease ends under its lock. */
    private final Map<String, Opened<?>> keptOpen = new HashMap<>();

    public Opener(BundleStarter starter, Leases leases, BundleUses uses) {
        this.starter = starter;
        this.leases = leases;
        this.uses = uses;
    }

    public <C> Opened<C> open(Candidate candidate, Class<C> type) throws LoadFailure {
        ServiceReference<?> reference = starter.serviceOf(candidate);
        return new Opened<>(candidate, reference, leases.acquire(candidate, reference, type));
    }

    /**
     * Opens a component, and retires the versions below the one that opened.
     *
     * @param versions from the highest down, and pinned
     * @throws LoadFailure that of the highest version, if none opens
     */
    public <C> Opened<C> openNewest(List<Candidate> versions, Class<C> type, Settings settings) throws LoadFailure {
        LoadFailure first = null;
        for (Candidate candidate : versions) {
            try {
                Opened<C> opened = open(candidate, type);
                for (Candidate other : versions) {
                    if (other.version().compareTo(candidate.version()) < 0) {
                        retire(other);
                    }
                }
                return opened;
            } catch (LoadFailure e) {
                e.warnSkipped(candidate.describe(), settings);
                first = first == null ? e : first;
            }
        }
        throw requireNonNull(first);
    }

    /** Lets a version that has been replaced or removed go, once no job uses it. */
    public void retire(Candidate old) {
        // A bundle that holds other components as well still has work to do.
        if (Candidate.declaredBy(old.bundle()).size() == 1) {
            uses.retire(old.bundle());
        }
        for (Opened<?> idle : takeKept(old)) {
            Cleanup.run(idle.lease()::close);
        }
    }

    /** Keeps a winner open in place of the last one, so that the next job need not activate it again. */
    public void keepOpen(Framework<?> framework, Opened<?> winner) {
        String key = framework.name()
                + (framework.selects() == Framework.Selects.ALL
                        ? "/" + winner.candidate().name()
                        : "");
        Opened<?> previous;
        synchronized (keptOpen) {
            previous = keptOpen.get(key);
            if (previous != null && previous.reference().equals(winner.reference())) {
                return;
            }
        }
        Lease<?> lease;
        try {
            lease = leases.acquire(winner.candidate(), winner.reference(), framework.type());
        } catch (LoadFailure revokedMeanwhile) {
            return;
        }
        var kept = new Opened<>(winner.candidate(), winner.reference(), lease);
        synchronized (keptOpen) {
            // A selection that began before a hot swap can still choose the old version, which must not stay.
            previous = uses.isRetired(winner.candidate().bundle()) ? kept : keptOpen.put(key, kept);
        }
        if (previous != null) {
            Cleanup.run(previous.lease()::close);
        }
    }

    /** Lets go of all winners that are kept open. */
    public void closeIdle() {
        for (Opened<?> idle : takeKept(null)) {
            idle.lease().close();
        }
    }

    /** Removes the winners that are a version of a component, or all. */
    private List<Opened<?>> takeKept(@Nullable Candidate only) {
        var taken = new ArrayList<Opened<?>>();
        synchronized (keptOpen) {
            for (Iterator<Opened<?>> winners = keptOpen.values().iterator(); winners.hasNext(); ) {
                Opened<?> winner = winners.next();
                if (only == null || only.equals(winner.candidate())) {
                    winners.remove();
                    taken.add(winner);
                }
            }
        }
        return taken;
    }
}
