package io.orrery.dvm.commands;

import io.orrery.api.Dvm;
import io.orrery.api.Job;
import io.orrery.api.JobComponent;
import io.orrery.api.JobStatus;
import io.orrery.base.RawText;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.ComponentFields;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.mca.Inventory;
import io.orrery.support.Ranges;
import io.orrery.support.Table;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** {@code orrery component}, in the DVM. */
final class ComponentCommands {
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

    private ComponentCommands() {}

    static CompletableFuture<Integer> list(Request request) {
        Invocation invocation = request.invocation();
        var flags = new Flags();
        LIST.parseAll(invocation, flags, 0, 0);
        List<Inventory.Installed> components = request.dvm().components();
        Map<JobComponent, List<Integer>> retired = holdersOfRetired(request.dvm(), components);
        if (flags.json) {
            Json.print(invocation, json -> {
                ComponentFields.write(components, json);
                ComponentFields.writeRetired(retired, json);
            });
        } else {
            var table = new Table("FRAMEWORK", "NAME", "VERSION", "FROM");
            components.forEach(component ->
                    table.add(component.framework(), component.name(), component.version(), component.location()));
            retired.forEach((component, jobs) ->
                    table.add(component.framework(), component.name(), component.version(), describeHolders(jobs)));
            invocation.print(table.toString());
        }
        return CompletableFuture.completedFuture(0);
    }

    /** Returns the running jobs that use each version that new jobs no longer get. The head's inventory lacks one that only other nodes still use. */
    private static Map<JobComponent, List<Integer>> holdersOfRetired(Dvm dvm, List<Inventory.Installed> installed) {
        Set<JobComponent> current = installed.stream()
                .map(component -> JobComponent.of(component.framework(), component.name(), component.version()))
                .collect(Collectors.toSet());
        var holders = new LinkedHashMap<JobComponent, List<Integer>>();
        for (JobStatus job : dvm.jobs()) {
            if (job.state() == JobStatus.State.RUNNING) {
                for (JobComponent held :
                        dvm.attach(job.id()).map(Job::components).orElse(List.of())) {
                    if (!current.contains(held)) {
                        holders.computeIfAbsent(held, first -> new ArrayList<>())
                                .add(job.id());
                    }
                }
            }
        }
        return holders;
    }

    private static String describeHolders(List<Integer> jobs) {
        var ids = new BitSet();
        jobs.forEach(ids::set);
        return "retired; held by " + (jobs.size() == 1 ? "job " : "jobs ") + Ranges.format(ids);
    }

    /** Returns what {@code orrery ps JOB} prints after the ranks. */
    static String ofJob(List<JobComponent> components) {
        return components.isEmpty()
                ? ""
                : components.stream()
                        .map(JobComponent::toString)
                        .collect(Collectors.joining(", ", "\ncomponents: ", "\n"));
    }

    static CompletableFuture<Integer> install(Request request) {
        Invocation invocation = request.invocation();
        String jar = INSTALL.parseAll(invocation, new Flags(), 1, 1).get(0);
        request.dvm()
                .install(RawText.resolve(
                        invocation.directory(), invocation.invoker().localPath(jar)));
        return CompletableFuture.completedFuture(0);
    }

    static CompletableFuture<Integer> remove(Request request) {
        request.dvm()
                .remove(REMOVE.parseAll(request.invocation(), new Flags(), 1, 1).get(0));
        return CompletableFuture.completedFuture(0);
    }
}
