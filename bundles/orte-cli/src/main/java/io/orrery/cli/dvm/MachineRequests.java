package io.orrery.cli.dvm;

import io.orrery.api.Dvm;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeStatus;
import io.orrery.base.RawText;
import io.orrery.cli.Commands;
import io.orrery.cli.Json;
import io.orrery.cli.OptionTable;
import io.orrery.cli.Usage;
import io.orrery.cli.info.JsonInfo;
import io.orrery.command.Invocation;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.Table;
import java.util.Collections;
import java.util.List;

/** The commands about the DVM's nodes and components, in the DVM. */
final class MachineRequests {
    static final OptionTable<Flags> STATUS = new OptionTable<>(
            Usage.of(
                    "orrery dvm status",
                    "",
                    "Show the DVM's nodes and their slots",
                    "The status is 1 if there is no DVM.",
                    "orrery dvm status"),
            List.of(Flags.JSON));
    static final OptionTable<Flags> STOP = new OptionTable<>(
            Usage.of(
                    "orrery dvm stop",
                    "",
                    "End the DVM and its jobs",
                    "It returns when they are gone.",
                    "orrery dvm stop"),
            List.of());
    static final OptionTable<Flags> LIST = new OptionTable<>(
            Usage.of(
                    "orrery component list",
                    "",
                    "List the components that the DVM's new jobs get",
                    "",
                    "orrery component list"),
            List.of(Flags.JSON));
    static final OptionTable<Flags> INSTALL = new OptionTable<>(
            Usage.of(
                    "orrery component install",
                    "JAR",
                    "Install a component on every node of the DVM, or on none",
                    "Running jobs keep the version that they have.",
                    "orrery component install wireup-site-2.0.jar"),
            List.of());
    static final OptionTable<Flags> REMOVE = new OptionTable<>(
            Usage.of(
                    "orrery component remove",
                    "[FRAMEWORK:]NAME",
                    "Remove a component from every node of the DVM",
                    "Running jobs keep it.",
                    "orrery component remove wireup:site"),
            List.of());

    private MachineRequests() {}

    static void execute(Dvm dvm, Invocation invocation) {
        switch (invocation.command()) {
            case "dvm status" -> status(dvm, invocation);
            case "component list" -> list(dvm, invocation);
            case "component install" ->
                dvm.install(RawText.resolve(
                        invocation.directory(),
                        invocation
                                .invoker()
                                .localPath(INSTALL.parseAll(invocation, new Flags(), 1, 1)
                                        .get(0))));
            case "component remove" ->
                dvm.remove(REMOVE.parseAll(invocation, new Flags(), 1, 1).get(0));
            default -> throw Commands.unknown("", List.of(invocation.command()));
        }
    }

    private static void status(Dvm dvm, Invocation invocation) {
        var flags = new Flags();
        STATUS.parseAll(invocation, flags, 0, 0);
        List<NodeStatus> nodes = dvm.nodes();
        List<JobStatus.State> states = dvm.jobs().stream().map(JobStatus::state).toList();
        int running = Collections.frequency(states, JobStatus.State.RUNNING);
        int queued = Collections.frequency(states, JobStatus.State.QUEUED);
        if (flags.json) {
            Json.print(invocation, json -> {
                json.writeStringField("name", dvm.name());
                json.writeNumberField("pid", ThisProcess.id());
                json.writeNumberField("running", running);
                json.writeNumberField("queued", queued);
                Json.objects(json, "nodes", nodes, node -> {
                    json.writeStringField("name", node.name());
                    json.writeNumberField("slots", node.slots());
                    json.writeNumberField("used_slots", node.usedSlots());
                    json.writeStringField("unavailable", node.unavailable().orElse(null));
                });
            });
            return;
        }
        var table = new Table("NODE", "SLOTS", "IN USE", "STATE");
        nodes.forEach(node -> table.add(
                node.name(), node.slots(), node.usedSlots(), node.unavailable().orElse("up")));
        invocation.print("DVM '%s', pid %d: %d running, %d queued\n\n%s"
                .formatted(dvm.name(), ThisProcess.id(), running, queued, table));
    }

    private static void list(Dvm dvm, Invocation invocation) {
        var flags = new Flags();
        LIST.parseAll(invocation, flags, 0, 0);
        if (flags.json) {
            Json.print(invocation, json -> JsonInfo.writeComponents(dvm.components(), json));
            return;
        }
        var table = new Table("FRAMEWORK", "NAME", "VERSION", "FROM");
        dvm.components()
                .forEach(component ->
                        table.add(component.framework(), component.name(), component.version(), component.location()));
        invocation.print(table.toString());
    }
}
