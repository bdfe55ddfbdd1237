package io.orrery.cli.manual;

import io.orrery.base.ProblemException;
import io.orrery.cli.help.AllCommands;
import io.orrery.cli.jobline.CompatLine;
import io.orrery.cli.options.OptionTable;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.mca.Inventory;
import io.orrery.mca.Selector;
import io.orrery.mca.Variable;
import io.orrery.support.Dialect;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery manual KIND}: prints a generated file. Only {@code docs/generate} uses it, so no help lists it. */
@Component(property = Command.NAME + "=manual")
public final class ManualCommand implements Command {
    private final Selector selector;
    private final BundleContext context;

    @Activate
    public ManualCommand(@Reference Selector selector, BundleContext context) {
        this.selector = selector;
        this.context = context;
    }

    @Override
    public int execute(Invocation invocation) {
        OptionTable<?> compat = CompatLine.options("mpiexec", Dialect.HYDRA);
        AllCommands all = AllCommands.load(context);
        invocation.print(
                switch (String.join(" ", invocation.arguments())) {
                    case "bash" -> Completions.bash(all.list().commands());
                    case "zsh" -> Completions.zsh(all.list().commands());
                    case "man" -> ManPage.of(all.list().commands(), compat);
                    case "client" -> clientHeader(all.ofDvm().served());
                    case "variables" ->
                        reference(selector.inventory(
                                selector.settings(Map.of(), Map.of(), invocation.directory(), invocation::warn)));
                    default ->
                        throw new ProblemException(
                                "unknown kind of manual", "", "give one of bash, zsh, man, client and variables");
                });
        return 0;
    }

    /** Returns the C client's list of the commands that it hands to a resident DVM. */
    private static String clientHeader(List<String> commands) {
        var header = new StringBuilder("""
                /* The commands that a resident DVM runs. docs/generate makes this file from DvmCommand.java. */
                static const char *const dvm_commands[][2] = {
                """);
        for (String name : commands) {
            header.append("    {\"").append(name.replace(" ", "\", \"")).append("\"},\n");
        }
        return header + "};\n";
    }

    private static String reference(Inventory inventory) {
        var page = new StringBuilder("""
                # All variables

                `docs/generate` makes this page from the declarations. [Variables](variables.md) says how to set them.
                One marked *DVM* belongs to the virtual machine, so `submit` cannot change it.
                """);
        String framework = "";
        for (Inventory.Declared declared : inventory.variables()) {
            if (!declared.framework().equals(framework)) {
                framework = declared.framework();
                page.append("\n## ")
                        .append(framework)
                        .append("\n\n| Name | Type | Default | Meaning |\n|---|---|---|---|\n");
            }
            page.append(row(declared.variable()));
        }
        return page.toString();
    }

    private static <T> String row(Variable<T> variable) {
        String value = variable.type().format(variable.defaultValue());
        return Stream.of(
                        variable.names().stream().map(name -> "`" + name + "`").collect(Collectors.joining(", ")),
                        variable.type().name()
                                + (variable.has(Variable.Flag.PER_DVM) ? ", *DVM*" : "")
                                + (variable.has(Variable.Flag.INTERNAL) ? ", internal" : ""),
                        value.isEmpty() ? "" : "`" + value + "`",
                        variable.help().replaceAll("[<*]", "\\\\$0"))
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
