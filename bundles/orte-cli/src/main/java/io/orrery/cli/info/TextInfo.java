package io.orrery.cli.info;

import io.orrery.command.Invocation;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Variable;
import java.util.List;

/** {@code orrery info}, for people. */
record TextInfo(Invocation invocation) implements InfoFormat {
    @Override
    public void inventory(List<Inventory.Installed> components, List<VariableEntry> variables) {
        var text = new StringBuilder(components.isEmpty() ? "" : "Components\n");
        for (Inventory.Installed component : components) {
            text.append("  %-8s %-10s %-8s %s\n"
                    .formatted(component.framework(), component.name(), component.version(), component.location()));
        }
        text.append(variables.isEmpty() ? "" : (text.isEmpty() ? "" : "\n") + "Variables\n");
        for (VariableEntry entry : variables) {
            if (entry.isSynonym()) {
                text.append("      also named ")
                        .append(entry.name())
                        .append(entry.deprecated() ? " (deprecated)\n" : "\n");
                continue;
            }
            Variable<?> variable = entry.variable();
            text.append("  %s = %s\n".formatted(entry.name(), entry.value().isEmpty() ? "(unset)" : entry.value()));
            text.append("      from %s; %s, level %d%s\n"
                    .formatted(
                            entry.origin().describe(),
                            variable.type().name(),
                            variable.level(),
                            entry.deprecated() ? ", deprecated" : ""));
            text.append("      ").append(variable.help()).append('\n');
        }
        invocation.print(text.toString());
    }

    @Override
    public void selection(Framework<?> framework, Selection<?> selection) {
        List<String> winners = InfoFormat.winners(selection);
        var text = new StringBuilder(framework.name() + ": " + framework.question() + "\n");
        for (Selection.Answer answer : selection.answers()) {
            String outcome;
            if (answer.offer() instanceof Offer.Accept accept) {
                outcome = "priority " + accept.priority()
                        + (winners.contains(answer.component()) ? ", selected" : ", beaten by " + winners.get(0));
            } else {
                outcome = "declined: " + ((Offer.Decline) answer.offer()).reason();
            }
            text.append("  %-10s %s\n".formatted(answer.component(), outcome));
        }
        invocation.print(text + (winners.isEmpty() ? "None is selected.\n" : ""));
    }
}
