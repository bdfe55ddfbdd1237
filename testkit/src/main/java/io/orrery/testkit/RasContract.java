package io.orrery.testkit;

import static java.util.Objects.requireNonNull;

import io.orrery.base.ProblemException;
import io.orrery.mca.Settings;
import io.orrery.ras.Allocation;
import io.orrery.ras.AllocationSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** What every ras component must do, inside a job of its scheduler. */
final class RasContract {
    private static final List<String> DAMAGE = List.of("", "-1", "[,(");

    private RasContract() {}

    /**
     * @param accepts asks the component as the selector does, which first looks at its annotation
     * @param settingsIn makes the settings for an environment
     */
    static void check(
            AllocationSource component,
            Predicate<Settings> accepts,
            Function<Map<String, String>, Settings> settingsIn,
            Map<String, String> environment,
            Verdicts verdicts) {
        verdicts.check("it reads the same nodes each time, in the same order", () -> {
            Allocation first = component.allocation(settingsIn.apply(environment));
            Allocation second = component.allocation(settingsIn.apply(environment));
            Verdicts.requireEqual(first, second);
            Verdicts.requireEqual(
                    List.copyOf(first.slots().keySet()),
                    List.copyOf(second.slots().keySet()));
        });
        verdicts.check("it gives CPUs per slot only for its own nodes, and at least one", () -> {
            Settings settings = settingsIn.apply(environment);
            Set<String> nodes = component.allocation(settings).slots().keySet();
            component
                    .cpusPerSlotByNode(settings)
                    .forEach((node, cpus) ->
                            Verdicts.require(nodes.contains(node) && cpus >= 1, "it gives " + cpus + " for " + node));
        });
        verdicts.check(
                "it declines outside a job",
                () -> Verdicts.require(
                        !accepts.test(settingsIn.apply(Map.of())), "it accepts in an empty environment"));
        verdicts.check("a damaged variable is a ProblemException at worst", () -> {
            for (String name : environment.keySet()) {
                for (String value : DAMAGE) {
                    var damaged = new HashMap<>(environment);
                    damaged.put(name, value);
                    try {
                        Settings settings = settingsIn.apply(damaged);
                        if (accepts.test(settings)) {
                            requireNonNull(component.allocation(settings));
                            requireNonNull(component.cpusPerSlotByNode(settings));
                        }
                    } catch (ProblemException explained) {
                        // The user is told what is wrong.
                    } catch (RuntimeException e) {
                        throw new AssertionError(name + "='" + value + "' causes " + e, e);
                    }
                }
            }
        });
    }
}
