package io.orrery.selector.lease;

import static java.util.Objects.requireNonNull;

import io.orrery.selector.catalog.Candidate;
import io.orrery.selector.catalog.Catalog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.WeakHashMap;
import org.osgi.framework.Bundle;

/**
 * Counts the leases and the running selections that use each bundle, and uninstalls a retired bundle after its last use.
 * So a hot swap waits for nobody, and nobody waits for it. No bundle's code runs under this class's lock.
 */
public final class BundleUses {
    private final Catalog catalog;
    private final Map<Bundle, Integer> uses = new HashMap<>();
    private final Set<Bundle> retired = Collections.newSetFromMap(new WeakHashMap<>());
    private final Set<Bundle> gone = Collections.newSetFromMap(new WeakHashMap<>());

    public BundleUses(Catalog catalog) {
        this.catalog = catalog;
    }

    /** A framework's components as they were at one moment. None is uninstalled until this is closed. */
    public final class Pinned implements AutoCloseable {
        private final SortedMap<String, List<Candidate>> candidates;
        private final List<Bundle> bundles = new ArrayList<>();

        private Pinned(SortedMap<String, List<Candidate>> candidates) {
            this.candidates = candidates;
            for (List<Candidate> versions : candidates.values()) {
                for (Candidate candidate : versions) {
                    bundles.add(candidate.bundle());
                }
            }
        }

        /** Returns them by name, each with its versions from the highest down. */
        public SortedMap<String, List<Candidate>> candidates() {
            return candidates;
        }

        @Override
        public void close() {
            for (Bundle bundle : bundles) {
                if (remove(bundle)) {
                    Cleanup.run(() -> catalog.uninstall(bundle));
                }
            }
        }
    }

    public Pinned pin(String framework) {
        while (true) {
            var pinned = new Pinned(catalog.candidatesOf(framework));
            // This fails if a bundle has gone since the listing. The next listing is without it.
            if (add(pinned.bundles)) {
                return pinned;
            }
        }
    }

    /** Counts a use of each bundle; or of none, if one is gone. */
    synchronized boolean add(List<Bundle> bundles) {
        if (!Collections.disjoint(gone, bundles)) {
            return false;
        }
        for (Bundle bundle : bundles) {
            uses.put(bundle, uses.getOrDefault(bundle, 0) + 1);
        }
        return true;
    }

    /** Ends a use. If it is the last of a retired bundle, this uninstalls it, and so may block. */
    void release(Bundle bundle) {
        if (remove(bundle)) {
            catalog.uninstall(bundle);
        }
    }

    /** Marks a bundle as replaced or removed. It is uninstalled now, or after its last use. */
    void retire(Bundle bundle) {
        if (add(List.of(bundle))) {
            synchronized (this) {
                retired.add(bundle);
            }
            release(bundle);
        }
    }

    synchronized boolean isRetired(Bundle bundle) {
        return retired.contains(bundle);
    }

    /** Ends a use, and returns whether the caller must now uninstall the bundle. */
    private synchronized boolean remove(Bundle bundle) {
        int left = requireNonNull(uses.remove(bundle)) - 1;
        if (left > 0) {
            uses.put(bundle, left);
        }
        if (left > 0 || !retired.contains(bundle)) {
            return false;
        }
        gone.add(bundle);
        catalog.setVisible(List.of(bundle), false);
        return true;
    }
}
