package io.orrery.head.settings;

import io.orrery.mca.Inventory;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a virtual machine says about the variables of its jobs. Safe from any thread. */
public final class JobDefaults {
    private final Map<String, String> parameters;
    private final Selector selector;
    private final Settings machine;
    private @Nullable Set<String> machinesOwn;

    public JobDefaults(Map<String, String> parameters, Selector selector, Settings machine) {
        this.parameters = parameters;
        this.selector = selector;
        this.machine = machine;
    }

    Map<String, String> parameters() {
        return parameters;
    }

    /** Puts the machine's own values back where a job gives one that only a machine can have, and warns of that. */
    void enforce(Map<String, String> given, Consumer<String> warnings) {
        for (String name : List.copyOf(given.keySet())) {
            if (!Objects.equals(given.get(name), parameters.get(name)) && belongsToMachine(name)) {
                warnings.accept("ignored " + name + ": it belongs to the DVM, so give it when you start that");
                given.compute(name, (same, ignored) -> parameters.get(name));
            }
        }
    }

    /** The inventory loads every component, so it is taken once, and only if a job gives some variable. */
    private synchronized boolean belongsToMachine(String name) {
        if (machinesOwn == null) {
            machinesOwn = machineVariables(selector, machine);
        }
        return machinesOwn.contains(name);
    }

    /** Returns all names of the variables that a machine has for all its jobs. This loads every component. */
    public static Set<String> machineVariables(Selector selector, Settings machine) {
        return selector.inventory(machine).variables().stream()
                .map(Inventory.Declared::variable)
                .filter(variable -> variable.has(Variable.Flag.PER_DVM))
                .flatMap(variable -> variable.names().stream())
                .collect(Collectors.toSet());
    }
}
