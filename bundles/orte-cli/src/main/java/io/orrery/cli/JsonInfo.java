package io.orrery.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.command.Invocation;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import java.io.IOException;
import java.util.List;

/** {@code orrery info --json}. Fields may be added, and are never renamed. */
record JsonInfo(Invocation invocation) implements InfoFormat {
    @Override
    public void inventory(List<Inventory.Installed> components, List<VariableEntry> variables) {
        Json.print(invocation, json -> {
            json.writeArrayFieldStart("components");
            for (Inventory.Installed component : components) {
                json.writeStartObject();
                json.writeStringField("framework", component.framework());
                json.writeStringField("name", component.name());
                json.writeStringField("version", component.version());
                json.writeStringField("location", component.location());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeArrayFieldStart("variables");
            for (VariableEntry entry : variables) {
                if (!entry.isSynonym()) {
                    write(entry, json);
                }
            }
            json.writeEndArray();
        });
    }

    private static void write(VariableEntry entry, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("name", entry.name());
        json.writeStringField("framework", entry.framework());
        json.writeStringField("component", entry.component());
        json.writeStringField("value", entry.value());
        json.writeStringField("source", entry.origin().describe());
        json.writeStringField("type", entry.variable().type().name());
        json.writeNumberField("level", entry.variable().level());
        json.writeStringField("help", entry.variable().help());
        json.writeBooleanField("deprecated", entry.deprecated());
        writeStrings("synonyms", entry.synonyms(), json);
        json.writeEndObject();
    }

    @Override
    public void selection(Framework<?> framework, Selection<?> selection) {
        Json.print(invocation, json -> {
            writeStrings("selected", InfoFormat.winners(selection), json);
            json.writeArrayFieldStart("components");
            for (Selection.Answer answer : selection.answers()) {
                json.writeStartObject();
                json.writeStringField("name", answer.component());
                if (answer.offer() instanceof Offer.Accept accept) {
                    json.writeNumberField("priority", accept.priority());
                } else {
                    json.writeStringField("declined", ((Offer.Decline) answer.offer()).reason());
                }
                json.writeEndObject();
            }
            json.writeEndArray();
        });
    }

    private static void writeStrings(String field, List<String> strings, JsonGenerator json) throws IOException {
        json.writeFieldName(field);
        json.writeArray(strings.toArray(String[]::new), 0, strings.size());
    }
}
