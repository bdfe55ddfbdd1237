package io.orrery.cli.info;

import io.orrery.base.ProblemException;
import io.orrery.cli.options.Option;
import io.orrery.cli.options.OptionTable;
import io.orrery.cli.options.Parameters;
import io.orrery.cli.options.Usage;
import io.orrery.command.Command;
import io.orrery.command.Invocation;
import io.orrery.mca.Framework;
import io.orrery.mca.Inventory;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery info}: what is installed, where each value came from, and why a component was not chosen. */
@Component(property = Command.NAME + "=info")
public final class InfoCommand implements Command {
    private static final String ALL = "all";
    private static final int LAST_LEVEL = 9;

    public static final class Request {
        final Parameters parameters = new Parameters();
        /** Pairs of a framework and a component. */
        final List<List<String>> owners = new ArrayList<>();

        String select = "";
        int level;
        boolean all;
        boolean internal;
        boolean parsable;
        boolean json;
    }

    private final Selector selector;

    @Activate
    public InfoCommand(@Reference Selector selector) {
        this.selector = selector;
    }

    public static OptionTable<Request> options() {
        var options = new ArrayList<Option<Request>>(List.of(
                Option.of(
                        "--param --params FRAMEWORK COMPONENT",
                        "Show these variables; either word may be all",
                        (request, words) -> request.owners.add(words)),
                Option.of(
                        "--level -l N",
                        "Show variables up to this level, 1 to 9. Default: 1",
                        (request, words) -> request.level = Option.number(words.get(0), 1, LAST_LEVEL)),
                Option.of(
                        "--all -a",
                        "Show all components, and the variables of all levels",
                        (request, words) -> request.all = true),
                Option.of("--internal", "Show internal variables too", (request, words) -> request.internal = true),
                Option.of(
                        "--select FRAMEWORK",
                        "Show each component's answer, here and now",
                        (request, words) -> request.select = Option.nonEmpty(words)),
                Option.of(
                        "--parsable --parseable",
                        "Print as ompi_info --parsable does",
                        (request, words) -> request.parsable = true),
                Option.of("--json", "Print JSON", (request, words) -> request.json = true),
                Option.of(
                        "--mca --gmca NAME VALUE",
                        "Set a variable",
                        (request, words) -> request.parameters.set(words.get(0), words.get(1)))));
        options.addAll(Parameters.fileOptions(request -> request.parameters));
        return new OptionTable<>(
                Usage.of(
                        "orrery info",
                        "",
                        "Show components, variables and selections",
                        "Without options, it shows the variables that are not at their defaults.",
                        "orrery info --param orte all --level 9",
                        "orrery info --select wireup --mca wireup ^pmix",
                        "orrery info --all --json"),
                options);
    }

    @Override
    public int execute(Invocation invocation) {
        var request = new Request();
        options().parseAll(invocation, request, 0, 0);
        if (request.json && request.parsable) {
            throw new ProblemException("--json and --parsable conflict", "each is a format of its own", "give one");
        }
        InfoFormat format = request.json
                ? new JsonInfo(invocation)
                : request.parsable ? new ParsableInfo(invocation) : new TextInfo(invocation);
        Settings settings = selector.settings(
                request.parameters.values(), invocation.environment(), invocation.directory(), invocation::warn);
        if (request.select.isEmpty()) {
            list(request, settings, format, invocation);
        } else {
            Framework<?> framework = framework(request.select);
            try (Selection<?> selection = selector.select(framework, settings)) {
                format.selection(framework, selection);
            }
        }
        return 0;
    }

    private Framework<?> framework(String name) {
        List<Framework<?>> frameworks = selector.frameworks();
        return frameworks.stream()
                .filter(framework -> framework.name().equals(name))
                .findAny()
                .orElseThrow(
                        () -> unknown("framework", name, frameworks.stream().map(Framework::name)));
    }

    private void list(Request request, Settings settings, InfoFormat format, Invocation invocation) {
        Inventory inventory = selector.inventory(settings);
        for (List<String> owner : request.owners) {
            requireKnown(owner.get(0), owner.get(1), inventory);
        }
        boolean overview = request.owners.isEmpty() && !request.all && request.level == 0;
        int level = request.level != 0 ? request.level : request.all || overview ? LAST_LEVEL : 1;
        List<Inventory.Declared> wanted = inventory.variables().stream()
                .filter(declared -> isWanted(request, declared.framework(), declared.component()))
                .filter(declared -> overview
                        ? settings.isSet(declared.variable())
                        : request.internal || !declared.variable().has(Variable.Flag.INTERNAL))
                .toList();
        List<Inventory.Declared> shown = wanted.stream()
                .filter(declared -> declared.variable().level() <= level)
                .toList();
        format.inventory(
                inventory.components().stream()
                        .filter(component -> isWanted(request, component.framework(), component.name()))
                        .toList(),
                shown.stream()
                        .flatMap(declared -> VariableEntry.of(declared, settings, request.internal).stream())
                        .toList());
        if (request.level == 0 && shown.size() < wanted.size() && format instanceof TextInfo) {
            invocation.print("\n" + (wanted.size() - shown.size())
                    + " more variables are above level 1; add --level 9 to see them.\n");
        }
    }

    private static boolean isWanted(Request request, String framework, String component) {
        return request.owners.isEmpty()
                || request.owners.stream()
                        .anyMatch(owner -> matches(owner.get(0), framework)
                                && (matches(owner.get(1), component) || component.equals("base")));
    }

    private static boolean matches(String pattern, String name) {
        return pattern.equals(ALL) || pattern.equals(name);
    }

    private static void requireKnown(String framework, String component, Inventory inventory) {
        List<Inventory.Declared> ofFramework = inventory.variables().stream()
                .filter(declared -> matches(framework, declared.framework()))
                .toList();
        if (ofFramework.isEmpty()) {
            throw unknown("framework", framework, inventory.variables().stream().map(Inventory.Declared::framework));
        }
        if (ofFramework.stream().noneMatch(declared -> matches(component, declared.component()))) {
            throw unknown(
                    framework + " component", component, ofFramework.stream().map(Inventory.Declared::component));
        }
    }

    private static ProblemException unknown(String kind, String name, Stream<String> known) {
        return new ProblemException(
                "unknown " + kind + " '" + name + "'",
                "",
                "choose among " + String.join(", ", known.distinct().sorted().toList()));
    }
}
