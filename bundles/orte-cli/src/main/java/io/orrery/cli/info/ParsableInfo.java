package io.orrery.cli.info;

import io.orrery.command.Invocation;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;

/** {@code orrery info --parsable}: the lines of Open MPI 4.1's ompi_info. */
record ParsableInfo(Invocation invocation) implements InfoFormat {
    /** The version of the component architecture that Orrery follows. */
    private static final String MCA_VERSION = "2.1.0";

    @Override
    public void inventory(List<Inventory.Installed> components, List<VariableEntry> variables) {
        var text = new StringBuilder();
        for (Inventory.Installed component : components) {
            for (String version : List.of(
                    "mca:" + MCA_VERSION, "api:" + component.apiVersion(), "component:" + component.version())) {
                text.append("mca:%s:%s:version:\"%s\"\n".formatted(component.framework(), component.name(), version));
            }
        }
        for (VariableEntry entry : variables) {
            for (String fact : facts(entry)) {
                text.append("mca:%s:%s:param:%s:%s\n"
                        .formatted(entry.framework(), entry.component(), entry.name(), fact.replace('\n', ' ')));
            }
        }
        invocation.print(text.toString());
    }

    private static List<String> facts(VariableEntry entry) {
        Variable<?> variable = entry.variable();
        var facts = new ArrayList<>(List.of(
                "value:" + (entry.value().contains(":") ? '"' + entry.value() + '"' : entry.value()),
                "source:" + entry.origin().label(),
                "status:" + (entry.isWriteable() ? "writeable" : "read-only"),
                "level:" + variable.level()));
        if (!variable.help().isEmpty()) {
            facts.add("help:" + variable.help());
        }
        variable.type().choices().forEach((number, name) -> facts.add("enumerator:value:" + number + ":" + name));
        facts.add("deprecated:" + (entry.deprecated() ? "yes" : "no"));
        facts.add("type:" + variable.type().name());
        if (entry.isSynonym()) {
            facts.add("synonym_of:name:" + variable.name());
        } else {
            entry.synonyms().forEach(synonym -> facts.add("synonym:name:" + synonym));
        }
        facts.add("disabled:false");
        return facts;
    }

    @Override
    public void selection(Framework<?> framework, Selection<?> selection) {
        List<String> winners = InfoFormat.winners(selection);
        for (Selection.Answer answer : selection.answers()) {
            String prefix = "mca:" + framework.name() + ":" + answer.component() + ":select:";
            String offer = answer.offer() instanceof Offer.Accept accept
                    ? "priority:" + accept.priority()
                    : "declined:" + ((Offer.Decline) answer.offer()).reason().replace('\n', ' ');
            invocation.print(
                    prefix + offer + "\n" + prefix + "selected:" + winners.contains(answer.component()) + "\n");
        }
    }
}
