package io.orrery.cli.doctor;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.support.json.JsonObject;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * What one machine is and has, in the order of the report. A node sends this to the doctor as JSON.
 *
 * @param libraries the file of each, by its name
 */
record MachineFacts(Map<String, String> system, Map<String, String> libraries) {
    static final String NONE = "none";

    // The facts that the diagnosis looks at.

    static final String NICS = "slingshot_nics";
    static final String VNIS = "slingshot_vnis";
    static final String APINFO = "apinfo";
    static final String FIRST_NODE = "first_node_address";

    String fact(String name) {
        return system.getOrDefault(name, NONE);
    }

    String library(String name) {
        return libraries.getOrDefault(name, NONE);
    }

    MachineFacts mapValues(UnaryOperator<String> change) {
        var changed = new MachineFacts(new LinkedHashMap<>(system), new LinkedHashMap<>(libraries));
        changed.system.replaceAll((name, value) -> change.apply(value));
        changed.libraries.replaceAll((name, value) -> change.apply(value));
        return changed;
    }

    void write(JsonGenerator json) throws IOException {
        write(json, "system", system);
        write(json, "libraries", libraries);
    }

    private static void write(JsonGenerator json, String field, Map<String, String> values) throws IOException {
        json.writeObjectFieldStart(field);
        for (Map.Entry<String, String> value : values.entrySet()) {
            json.writeStringField(value.getKey(), value.getValue());
        }
        json.writeEndObject();
    }

    /** Reads what {@link #write} has written, after whatever a wrapper has printed first. Returns nothing if it is not there, or is cut short. */
    static Optional<MachineFacts> parse(String output) {
        int start = output.indexOf("{\"system\"");
        if (start < 0) {
            return Optional.empty();
        }
        try {
            JsonObject json =
                    JsonObject.parse(output.substring(start).lines().findFirst().orElseThrow());
            return Optional.of(new MachineFacts(
                    json.object("system").toTexts(), json.object("libraries").toTexts()));
        } catch (IllegalArgumentException cutShort) {
            return Optional.empty();
        }
    }
}
