package io.orrery.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.api.JobComponent;
import io.orrery.mca.Inventory;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Components as JSON, for {@code info}, {@code doctor}, {@code ps} and {@code component list}. Fields may be added, and are never renamed. */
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

    /**
     * Writes who has won a selection, and each component's answer.
     *
     * @param redact is applied to every string
     */
    public static void writeSelection(
            List<String> winners, List<Selection.Answer> answers, UnaryOperator<String> redact, JsonGenerator json)
            throws IOException {
        Json.strings(json, "selected", winners.stream().map(redact).toList());
        Json.objects(json, "components", answers, answer -> {
            json.writeStringField("name", redact.apply(answer.component()));
            if (answer.offer() instanceof Offer.Accept accept) {
                json.writeNumberField("priority", accept.priority());
            } else {
                json.writeStringField("declined", redact.apply(((Offer.Decline) answer.offer()).reason()));
            }
        });
    }

    private static void write(JobComponent component, JsonGenerator json) throws IOException {
        json.writeStringField("framework", component.framework());
        json.writeStringField("name", component.name());
        json.writeStringField("version", component.version());
    }
}
