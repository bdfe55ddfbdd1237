package io.orrery.cli.info;

import io.orrery.mca.Inventory;
import io.orrery.mca.Origin;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;

/** One name of a variable, with its value here and now. */
record VariableEntry(
        String framework,
        String component,
        String name,
        Variable<?> variable,
        String value,
        Origin origin,
        boolean deprecated) {
    /** Returns the entry of the primary name, then those of the synonyms. */
    static List<VariableEntry> of(Inventory.Declared declared, Settings settings, boolean internal) {
        Variable<?> variable = declared.variable();
        String value = valueOf(variable, settings);
        Origin origin = settings.origin(variable);
        var entries = new ArrayList<VariableEntry>();
        entries.add(new VariableEntry(
                declared.framework(),
                declared.component(),
                variable.name(),
                variable,
                value,
                origin,
                variable.has(Variable.Flag.DEPRECATED)));
        for (Variable.Synonym synonym : variable.synonyms()) {
            if (internal || !synonym.flags().contains(Variable.Flag.INTERNAL)) {
                entries.add(new VariableEntry(
                        declared.framework(),
                        declared.component(),
                        synonym.name(),
                        variable,
                        value,
                        origin,
                        synonym.flags().contains(Variable.Flag.DEPRECATED)));
            }
        }
        return entries;
    }

    private static <T> String valueOf(Variable<T> variable, Settings settings) {
        return variable.type().format(settings.get(variable));
    }

    boolean isSynonym() {
        return !name.equals(variable.name());
    }

    boolean isWriteable() {
        return variable.isSettable() && origin.source() != Origin.Source.OVERRIDE_FILE;
    }

    List<String> synonyms() {
        return variable.synonyms().stream().map(Variable.Synonym::name).toList();
    }
}
