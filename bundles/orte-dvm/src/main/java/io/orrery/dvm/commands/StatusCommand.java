package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.JobStatus;
import io.orrery.api.NodeDetails;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.linux.process.ThisProcess;
import io.orrery.support.BatchJobs;
import io.orrery.support.ByteSize;
import io.orrery.support.Table;
import io.orrery.support.json.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** {@code orrery dvm status}, in the DVM. */
final class StatusCommand {
    static final OptionTable<Flags> OPTIONS = new OptionTable<>(
            Usage.of(
                    "orrery dvm status",
                    "",
                    "Show the DVM's nodes, with their slots, memory and GPUs",
                    "The status is 1 if there is no DVM.",
                    "orrery dvm status"),
            List.of(Flags.JSON));

    private StatusCommand() {}

    static CompletableFuture<Integer> execute(Request request) {
        Invocation invocation = request.invocation();
        Dvm dvm = request.dvm();
        var flags = new Flags();
        OPTIONS.parseAll(invocation, flags, 0, 0);
        List<NodeDetails> nodes = dvm.nodeDetails();
        List<JobStatus.State> states = dvm.jobs().stream().map(JobStatus::state).toList();
        int running = Collections.frequency(states, JobStatus.State.RUNNING);
        int queued = Collections.frequency(states, JobStatus.State.QUEUED);
        String allocation = BatchJobs.allocationOf(request.defaults().invocation.environment());
        if (flags.json) {
            Json.print(invocation, json -> {
                json.writeStringField("name", dvm.name());
                json.writeStringField("allocation", allocation.isEmpty() ? null : allocation);
                json.writeNumberField("pid", ThisProcess.id());
                json.writeNumberField("running", running);
                json.writeNumberField("queued", queued);
                Json.objects(json, "nodes", nodes, node -> {
                    json.writeStringField("name", node.status().name());
                    json.writeStringField("state", JsonObject.word(node.state()));
                    json.writeNumberField("slots", node.status().slots());
                    json.writeNumberField("used_slots", node.status().usedSlots());
                    if (node.memory().isPresent()) {
                        json.writeNumberField("memory", node.memory().getAsLong());
                    } else {
                        json.writeNullField("memory");
                    }
                    json.writeNumberField("used_memory", node.usedMemory());
                    json.writeNumberField("gpus", node.gpus());
                    json.writeNumberField("used_gpus", node.usedGpus());
                    json.writeStringField(
                            "unavailable", node.status().unavailable().orElse(null));
                });
            });
        } else {
            var table = new Table("NODE", "SLOTS", "IN USE", "MEMORY", "IN USE", "GPUS", "IN USE", "STATE");
            nodes.forEach(node -> table.add(
                    node.status().name(),
                    node.status().slots(),
                    node.status().usedSlots(),
                    node.memory().isPresent() ? ByteSize.describe(node.memory().getAsLong()) : "-",
                    node.usedMemory() == 0 ? "0" : ByteSize.describe(node.usedMemory()),
                    node.gpus(),
                    node.usedGpus(),
                    node.status().unavailable().orElse("up")));
            invocation.print("DVM '%s'%s, pid %d: %d running, %d queued\n\n%s"
                    .formatted(
                            dvm.name(),
                            allocation.isEmpty() ? "" : " of " + allocation,
                            ThisProcess.id(),
                            running,
                            queued,
                            table));
        }
        return CompletableFuture.completedFuture(0);
    }
}
