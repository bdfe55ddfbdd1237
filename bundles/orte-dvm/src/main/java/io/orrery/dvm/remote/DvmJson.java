package io.orrery.dvm.remote;

import io.orrery.api.NodeDetails;
import io.orrery.api.NodeStatus;
import io.orrery.mca.Inventory;
import io.orrery.support.json.JsonObject;
import java.util.Optional;
import java.util.OptionalLong;

/** The values that describe a DVM's nodes and components, as JSON. */
public final class DvmJson {
    private record Details(
            NodeStatus status, NodeDetails.State state, OptionalLong memory, long usedMemory, int gpus, int usedGpus)
            implements NodeDetails {}

    private DvmJson() {}

    public static JsonObject write(NodeDetails node) {
        return write(node.status())
                .put("state", node.state())
                .put("memory", node.memory().isPresent() ? node.memory().getAsLong() : null)
                .put("used_memory", node.usedMemory())
                .put("gpus", node.gpus())
                .put("used_gpus", node.usedGpus());
    }

    public static NodeDetails details(JsonObject json) {
        return new Details(
                node(json),
                json.constant("state", NodeDetails.State.class),
                json.has("memory") ? OptionalLong.of(json.number("memory")) : OptionalLong.empty(),
                json.number("used_memory"),
                json.integer("gpus"),
                json.integer("used_gpus"));
    }

    public static JsonObject write(NodeStatus node) {
        return new JsonObject()
                .put("name", node.name())
                .put("slots", node.slots())
                .put("used_slots", node.usedSlots())
                .put("unavailable", node.unavailable().orElse(null));
    }

    public static NodeStatus node(JsonObject json) {
        return new NodeStatus(
                json.text("name"),
                json.integer("slots"),
                json.integer("used_slots"),
                json.has("unavailable") ? Optional.of(json.text("unavailable")) : Optional.empty());
    }

    public static JsonObject write(Inventory.Installed component) {
        return new JsonObject()
                .put("framework", component.framework())
                .put("name", component.name())
                .put("version", component.version())
                .put("api_version", component.apiVersion())
                .put("location", component.location());
    }

    public static Inventory.Installed component(JsonObject json) {
        return new Inventory.Installed(
                json.text("framework"),
                json.text("name"),
                json.text("version"),
                json.text("api_version"),
                json.text("location"));
    }
}
