package io.orrery.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.mca.Inventory;
import java.io.IOException;
import java.util.List;

/** Components as JSON, for {@code info} and {@code component list}. Fields may be added, and are never renamed. */
public final class ComponentFields {
    private ComponentFields() {}

    public static void write(List<Inventory.Installed> components, JsonGenerator json) throws IOException {
        Json.objects(json, "components", components, component -> {
            json.writeStringField("framework", component.framework());
            json.writeStringField("name", component.name());
            json.writeStringField("version", component.version());
            json.writeStringField("location", component.location());
        });
    }
}
