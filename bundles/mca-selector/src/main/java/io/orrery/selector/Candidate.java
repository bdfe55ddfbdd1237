package io.orrery.selector;

import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Variable;
import java.util.List;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.Constants;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/** One version of a component, known from its manifest or from its service. It need not be loaded. */
record Candidate(
        String framework, String name, int priority, List<String> variableNames, List<String> whenSet, Bundle bundle) {
    /** Returns whether the environment has one of the variables that it asks for, if it asks for any. */
    boolean suits(Map<String, String> environment) {
        boolean suits = whenSet.isEmpty();
        for (String variable : whenSet) {
            suits |= !environment.getOrDefault(variable, "").isEmpty();
        }
        return suits;
    }

    Version version() {
        return bundle.getVersion();
    }

    Variable<Integer> priorityVariable() {
        return Variable.priority(framework, name, priority);
    }

    Inventory.Installed asInstalled(Framework<?> of) {
        return new Inventory.Installed(framework, name, version().toString(), apiVersion(of), location());
    }

    /** Returns the version of the framework's package that it is wired to; 0.0.0 until it is resolved. */
    private String apiVersion(Framework<?> of) {
        BundleWiring wiring = bundle.adapt(BundleWiring.class);
        for (BundleWire wire :
                wiring == null ? List.<BundleWire>of() : wiring.getRequiredWires(BundleRevision.PACKAGE_NAMESPACE)) {
            Map<String, Object> exported = wire.getCapability().getAttributes();
            if (of.type().getPackageName().equals(exported.get(BundleRevision.PACKAGE_NAMESPACE))) {
                return String.valueOf(exported.get(Constants.VERSION_ATTRIBUTE));
            }
        }
        return Version.emptyVersion.toString();
    }

    /** Returns, for messages, what it is and where it came from. */
    String describe() {
        return framework + " component " + name + " (" + bundle.getSymbolicName() + " " + version() + " from "
                + location() + ")";
    }

    String location() {
        return bundle.getLocation().startsWith(Catalog.SWAPPED_IN)
                ? "a hot swap"
                : bundle.getLocation().replace("reference:", "").replace("file:", "");
    }
}
