package io.orrery.selector.catalog;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/**
 * A rank has none of the launcher's bundles. A daemon and {@code orrery probe} have, and so could load a {@code pmix}
 * component that no rank can.
 */
public final class RankImports {
    private static final String LAUNCHERS_BUNDLES = "io.orrery.orte-";

    private RankImports() {}

    /** @throws LoadFailure if this resolved component is for ranks and needs what they lack, itself or through a library */
    public static void check(Candidate candidate) throws LoadFailure {
        if (candidate.isForRanks()) {
            check(candidate.bundle().adapt(BundleWiring.class), new HashSet<>());
        }
    }

    private static void check(@Nullable BundleWiring wiring, Set<BundleWiring> seen) throws LoadFailure {
        List<BundleWire> wires = wiring == null || !seen.add(wiring) ? null : wiring.getRequiredWires(null);
        for (BundleWire wire : wires == null ? List.<BundleWire>of() : wires) {
            String resolution = wire.getRequirement().getDirectives().get(Constants.RESOLUTION_DIRECTIVE);
            if (resolution == null || resolution.equals(Constants.RESOLUTION_MANDATORY)) {
                String provider = String.valueOf(wire.getProvider().getSymbolicName());
                if (provider.startsWith(LAUNCHERS_BUNDLES)) {
                    Object needed = wire.getCapability()
                            .getAttributes()
                            .getOrDefault(BundleRevision.PACKAGE_NAMESPACE, provider);
                    throw new LoadFailure("it needs " + needed
                            + ", which ranks do not have; a pmix component may use only the opal bundles");
                }
                check(wire.getProviderWiring(), seen);
            }
        }
    }
}
