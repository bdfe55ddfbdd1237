package io.orrery.dvm.commands;

import io.orrery.base.RawText;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Usage;
import io.orrery.cli.output.ComponentFields;
import io.orrery.cli.output.Json;
import io.orrery.command.Invocation;
import io.orrery.mca.Inventory;
import io.orrery.support.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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
        if (flags.json) {
            Json.print(invocation, json -> ComponentFields.write(components, json));
        } else {
            var table = new Table("FRAMEWORK", "NAME", "VERSION", "FROM");
            components.forEach(component ->
                    table.add(component.framework(), component.name(), component.version(), component.location()));
            invocation.print(table.toString());
        }
        return CompletableFuture.completedFuture(0);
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
