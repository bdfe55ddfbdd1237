package io.orrery.gogo;

import io.orrery.api.Dvm;
import io.orrery.api.Orrery;
import io.orrery.mca.Framework;
import io.orrery.mca.Lease;
import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Selector;
import io.orrery.mca.Settings;
import io.orrery.support.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** {@code orrery:jobs}, {@code orrery:components} and {@code orrery:select}. Gogo prints what each returns. */
@Component(
        service = ShellCommands.class,
        property = {
            "osgi.command.scope=orrery",
            "osgi.command.function=jobs",
            "osgi.command.function=components",
            "osgi.command.function=select"
        })
public final class ShellCommands {
    private final Orrery orrery;
    private final Selector selector;

    @Activate
    public ShellCommands(@Reference Orrery orrery, @Reference Selector selector) {
        this.orrery = orrery;
        this.selector = selector;
    }

    /** Lists the jobs of all the host's virtual machines. */
    public String jobs() {
        var table = new Table("DVM", "JOB", "STATE", "RANKS", "COMMAND");
        for (Dvm dvm : orrery.machines()) {
            dvm.jobs()
                    .forEach(job -> table.add(
                            dvm.name(),
                            job.id(),
                            job.state().name().toLowerCase(Locale.ROOT),
                            job.size(),
                            job.command()));
        }
        return table.toString();
    }

    public String components() {
        var table = new Table("FRAMEWORK", "NAME", "VERSION");
        selector.inventory(settings())
                .components()
                .forEach(component -> table.add(component.framework(), component.name(), component.version()));
        return table.toString();
    }

    /** Shows each component's answer here and now, for these frameworks or else for all. */
    public String select(String... names) {
        List<String> known = selector.frameworks().stream().map(Framework::name).toList();
        if (!known.containsAll(List.of(names))) {
            return "the frameworks are " + String.join(", ", known);
        }
        var table = new Table("FRAMEWORK", "NAME", "ANSWER");
        for (Framework<?> framework : selector.frameworks()) {
            if (names.length == 0 || List.of(names).contains(framework.name())) {
                addAnswers(framework, table);
            }
        }
        return table.toString();
    }

    private void addAnswers(Framework<?> framework, Table table) {
        try (Selection<?> selection = selector.select(framework, settings())) {
            List<String> winners = selection.winners().stream().map(Lease::name).toList();
            for (Selection.Answer answer : selection.answers()) {
                table.add(
                        framework.name(),
                        answer.component(),
                        answer.offer() instanceof Offer.Accept accept
                                ? "priority " + accept.priority()
                                        + (winners.contains(answer.component()) ? ", selected" : "")
                                : "declined: " + ((Offer.Decline) answer.offer()).reason());
            }
        }
    }

    private Settings settings() {
        return selector.settings(
                Map.of(),
                System.getenv(),
                Path.of("").toAbsolutePath(),
                warning -> System.getLogger("io.orrery").log(System.Logger.Level.WARNING, warning));
    }
}
