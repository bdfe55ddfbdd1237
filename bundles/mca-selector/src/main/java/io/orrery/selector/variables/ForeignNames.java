package io.orrery.selector.variables;

import io.orrery.support.Spelling;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Names that are not Orrery's are taken to be meant for the ranks' Open MPI. */
final class ForeignNames {
    /** Open MPI's own frameworks and prefixes. Their names can be one letter from Orrery's: pml and plm. */
    private static final Set<String> OPEN_MPI_PREFIXES = Set.of(
            "accelerator",
            "bml",
            "btl",
            "coll",
            "dpm",
            "ess",
            "fbtl",
            "fcoll",
            "fs",
            "hook",
            "io",
            "iof",
            "mpi",
            "mpool",
            "mtl",
            "odls",
            "ompi",
            "op",
            "opal",
            "osc",
            "oshmem",
            "part",
            "pml",
            "prte",
            "rcache",
            "rml",
            "rtc",
            "schizo",
            "sharedfp",
            "shmem",
            "smsc",
            "spml");

    private ForeignNames() {}

    /** Returns the variables to give the ranks, and warns of each name that looks like a typing mistake. */
    static Map<String, String> exports(List<Assignment> strongestFirst, Set<String> ownNames, JobContext context) {
        var exports = new LinkedHashMap<String, String>();
        var seen = new HashSet<String>();
        for (Assignment assignment : strongestFirst) {
            String name = assignment.name();
            // The ranks read Open MPI's sources for themselves.
            if (!seen.add(name) || assignment.lenient()) {
                continue;
            }
            if (!ownNames.contains(name)) {
                exports.put(Sources.OPEN_MPI_PREFIX + name, assignment.text());
                warnOfNearMiss(assignment, ownNames, context);
            } else if (name.startsWith("pmix") || name.equals(BaseVariables.EXTRA_PATH.name())) {
                // Orrery's pmix framework runs in Java ranks. Open MPI has one too, with the same base variables.
                exports.put(Sources.OWN_PREFIX + name, assignment.text());
                if (name.startsWith("pmix_base_")) {
                    exports.put(Sources.OPEN_MPI_PREFIX + name, assignment.text());
                }
            }
        }
        return exports;
    }

    private static void warnOfNearMiss(Assignment assignment, Set<String> ownNames, JobContext context) {
        String name = assignment.name();
        if (!OPEN_MPI_PREFIXES.contains(name.split("_", -1)[0])) {
            Optional<String> meant = Spelling.nearest(name.replace('-', '_'), ownNames, Math.min(2, name.length() / 5));
            if (meant.isPresent()) {
                context.warn("unknown variable " + name + " in "
                        + assignment.origin().describe() + "; did you mean " + meant.get() + "?");
            }
        }
    }
}
