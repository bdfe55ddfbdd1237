package io.orrery.selector.variables;

import io.orrery.mca.Inventory;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The declared variables, each name with one owner and one type. */
public final class Registry {
    private final Map<String, Inventory.Declared> byName = new TreeMap<>();

    /**
     * Adds variables. Repeating a declaration does nothing.
     *
     * @throws IllegalArgumentException if a name is already taken with another type or by another owner
     */
    public void add(String framework, String component, List<Variable<?>> variables) {
        for (Variable<?> variable : variables) {
            for (String name : variable.names()) {
                Inventory.Declared first =
                        byName.putIfAbsent(name, new Inventory.Declared(framework, component, variable));
                if (first != null
                        && !(first.framework().equals(framework)
                                && first.component().equals(component)
                                && first.variable().name().equals(variable.name())
                                && first.variable()
                                        .type()
                                        .name()
                                        .equals(variable.type().name()))) {
                    throw new IllegalArgumentException(name + " is already declared, as "
                            + first.variable().type().name() + ", by " + first.framework() + " " + first.component());
                }
            }
        }
    }

    /** Adds variables that belong to no component. The first word of a name is its framework. */
    public void addBase(List<Variable<?>> variables) {
        for (Variable<?> variable : variables) {
            add(variable.name().split("_", -1)[0], "base", List.of(variable));
        }
    }

    public Set<String> names() {
        return byName.keySet();
    }

    /** Returns each variable once, by name. */
    public List<Inventory.Declared> declared() {
        var declared = new ArrayList<Inventory.Declared>();
        for (Map.Entry<String, Inventory.Declared> entry : byName.entrySet()) {
            if (entry.getKey().equals(entry.getValue().variable().name())) {
                declared.add(entry.getValue());
            }
        }
        return declared;
    }
}
