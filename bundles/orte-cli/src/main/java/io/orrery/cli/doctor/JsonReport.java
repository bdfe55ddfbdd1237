package io.orrery.cli.doctor;

import com.fasterxml.jackson.core.JsonGenerator;
import io.orrery.cli.output.ComponentFields;
import io.orrery.cli.output.Json;
import java.io.IOException;
import java.util.List;

/** The report for programs. Fields may be added, and are never renamed. Every string passes the redactor. */
record JsonReport(JsonGenerator json, Redactor redactor) {
    void write(Findings findings) throws IOException {
        findings.here.mapValues(redactor::hide).write(json);
        Json.objects(json, "variables", findings.settings, setting -> {
            field("name", setting.name());
            field("value", setting.value());
            field("source", setting.source());
        });
        Json.objects(json, "frameworks", findings.choices, this::write);
        Json.objects(json, "nodes", findings.nodes, this::write);
        Json.objects(json, "wireup", findings.wireups, trial -> {
            field("component", trial.component());
            field("outcome", trial.outcome().word());
            field("detail", trial.detail());
        });
        Json.objects(json, "clocks", findings.timings, timing -> {
            field("phase", timing.phase());
            json.writeNumberField("ms", timing.length().toMillis());
        });
        Json.strings(
                json, "warnings", findings.warnings.stream().map(redactor::hide).toList());
        Json.objects(json, "problems", List.copyOf(findings.problems), problem -> {
            field("what", problem.what());
            field("cause", problem.cause());
            field("remedy", problem.remedy());
        });
    }

    private void write(Findings.Choice choice) throws IOException {
        field("name", choice.framework());
        ComponentFields.writeSelection(choice.selected(), choice.answers(), redactor::hide, json);
    }

    private void write(Findings.Node node) throws IOException {
        field("name", node.name());
        json.writeNumberField("slots", node.slots());
        json.writeBooleanField("answered", node.facts().isPresent());
        if (node.facts().isPresent()) {
            node.facts().get().mapValues(redactor::hide).write(json);
        }
    }

    private void field(String name, String value) throws IOException {
        json.writeStringField(name, redactor.hide(value));
    }
}
