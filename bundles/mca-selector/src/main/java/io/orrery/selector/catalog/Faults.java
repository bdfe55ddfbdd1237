package io.orrery.selector.catalog;

import io.orrery.mca.Offer;
import io.orrery.mca.Selection;
import io.orrery.mca.Settings;
import io.orrery.mca.Variable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The testers' {@code fault} components, which stay in the distribution's {@code extras/} until a job asks for a fault. */
public final class Faults {
    private static final String COMPONENT = "fault";
    private static final Map<String, Variable<String>> ACTIONS = Map.of(
            "wireup", Variable.string("wireup_fault_action", ""),
            "pmix", Variable.string("pmix_fault_action", ""));

    private Faults() {}

    /** Returns the jars of the components that these settings ask for. */
    static List<Path> jars(Settings settings) {
        var jars = new ArrayList<Path>();
        for (String framework : ACTIONS.keySet()) {
            if (isWanted(framework, settings) && settings.installation().isPresent()) {
                Path extras = settings.installation().get().resolve("extras");
                for (String name : Objects.requireNonNullElse(extras.toFile().list(), new String[0])) {
                    if (name.startsWith(framework + "-" + COMPONENT + "-")) {
                        jars.add(extras.resolve(name));
                    }
                }
            }
        }
        return jars;
    }

    /** A test that passes because its fault was never injected proves nothing, so the user is told. */
    public static void warnIfLeftOut(String framework, Selection<?> selection, Settings settings) {
        if (isWanted(framework, settings)
                && selection.winners().stream()
                        .noneMatch(winner -> winner.name().equals(COMPONENT))) {
            String why = selection.answers().stream()
                    .filter(answer -> answer.component().equals(COMPONENT))
                    .map(answer -> answer.offer() instanceof Offer.Decline decline
                            ? decline.reason()
                            : "another has a higher priority")
                    .findAny()
                    .orElse("it is not installed");
            settings.warn("the " + framework + " fault cannot fire, since the fault component is not selected: " + why);
        }
    }

    private static boolean isWanted(String framework, Settings settings) {
        Variable<String> action = ACTIONS.get(framework);
        return action != null && !settings.get(action).isEmpty();
    }
}
