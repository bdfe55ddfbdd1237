package io.orrery.cli.info;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.cli.output.ComponentFields;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Selection;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** {@code orrery info --json}. Fields may be added, and are never renamed. */
record JsonInfo(Invocation invocation) implements InfoFormat {
    @Override
    public void inventory(List<Inventory.Installed> components, List<VariableEntry> variables) {
        Json.print(invocation, json -> {
            ComponentFields.write(components, json);
            Json.objects(
                    json,
                    "variables",
                    variables.stream().filter(entry -> !entry.isSynonym()).toList(),
                    entry -> write(entry, json));
        });
    }

    private static void write(VariableEntry entry, JsonGenerator json) throws IOException {
        json.writeStringField("name", entry.name());
        json.writeStringField("framework", entry.framework());
        json.writeStringField("component", entry.component());
        json.writeStringField("value", entry.value());
        json.writeStringField("source", entry.origin().describe());
        json.writeStringField("type", entry.variable().type().name());
        json.writeNumberField("level", entry.variable().level());
        json.writeStringField("help", entry.variable().help());
        json.writeBooleanField("deprecated", entry.deprecated());
        Json.strings(json, "synonyms", entry.synonyms());
    }

    @Override
    public void selection(Framework<?> framework, Selection<?> selection) {
        Json.print(
                invocation,
                json -> ComponentFields.writeSelection(
                        InfoFormat.winners(selection), selection.answers(), UnaryOperator.identity(), json));
    }
}
