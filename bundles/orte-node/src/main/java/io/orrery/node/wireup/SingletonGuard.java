package io.orrery.node.wireup;

import io.orrery.mca.Selection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * An MPI library that finds no launcher runs as a world of one, and exits 0. Where its protocol is not served, this
 * gives it a setting on which MPI_Init fails, and has the remedy ready.
 */
final class SingletonGuard {
    private final Set<String> unserved = new TreeSet<>();

    /** Looks at a rank's finished environment, and adds to it. */
    void protect(Map<String, String> environment) {
        if (!environment.containsKey("PMI_FD")) {
            unserved.add("MPICH and Intel MPI programs need the wireup component pmi");
            environment.put("PMI_PORT", "add-pmi-to-the-wireup-list");
        }
        if (!environment.containsKey("PMIX_NAMESPACE")) {
            unserved.add("Open MPI programs need the wireup component pmix");
            environment.put("OMPI_MCA_pml", "add-pmix-to-the-wireup-list");
        }
    }

    /** Returns, once, what to tell the user after a rank has failed without joining. */
    Optional<String> takeHint(Selection<?> wireups) {
        if (unserved.isEmpty()) {
            return Optional.empty();
        }
        String hint = String.join("; ", unserved) + ". Add it to --mca wireup, or leave that out. Not served: "
                + wireups.declines().replace("\n", "; ");
        unserved.clear();
        return Optional.of(hint);
    }
}
