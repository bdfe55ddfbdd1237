package io.orrery.selector;

import io.orrery.mca.Variable;
import java.util.List;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.Version;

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

    /** Returns, for messages, what it is and where it came from. */
    String describe() {
        return framework + " component " + name + " (" + bundle.getSymbolicName() + " " + version() + " from "
                + location() + ")";
    }

    String location() {
        return bundle.getLocation().replace("reference:", "").replace("file:", "");
    }
}
