package io.orrery.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.JobComponent;
import io.orrery.mca.Inventory;
import java.io.IOException;
import java.util.List;
import java.util.Map;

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

    public static void writeOfJob(List<JobComponent> components, JsonGenerator json) throws IOException {
        Json.objects(json, "components", components, component -> write(component, json));
    }

    /** Writes the versions that new jobs no longer get, each with the ids of the jobs that hold it. */
    public static void writeRetired(Map<JobComponent, List<Integer>> holders, JsonGenerator json) throws IOException {
        Json.objects(json, "retired", List.copyOf(holders.entrySet()), retired -> {
            write(retired.getKey(), json);
            json.writeArrayFieldStart("jobs");
            for (int job : retired.getValue()) {
                json.writeNumber(job);
            }
            json.writeEndArray();
        });
    }

    private static void write(JobComponent component, JsonGenerator json) throws IOException {
        json.writeStringField("framework", component.framework());
        json.writeStringField("name", component.name());
        json.writeStringField("version", component.version());
    }
}
