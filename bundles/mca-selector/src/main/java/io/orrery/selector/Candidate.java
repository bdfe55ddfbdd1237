package io.orrery.selector;

import io.orrery.mca.Variable;
import java.util.List;
import org.osgi.framework.Bundle;
import org.osgi.framework.Version;

/** One version of a component, known from its manifest or from its service. It need not be loaded. */
record Candidate(String framework, String name, int priority, List<String> variableNames, Bundle bundle) {
    Version version() {
        return bundle.getVersion();
    }

    Variable<Integer> priorityVariable() {
        return Variable.priority(framework, name, priority);
    }

    /** Returns, for messages, what it is and where it came from. */
    String describe() {
        return framework + " component " + name + " (" + bundle.getSymbolicName() + " " + version() + " from "
                + location() + ")";
    }

    String location() {
        return bundle.getLocation().replace("reference:", "").replace("file:", "");
    }
}
