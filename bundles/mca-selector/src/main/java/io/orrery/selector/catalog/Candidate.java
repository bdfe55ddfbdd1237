package io.orrery.selector.catalog;

import io.orrery.mca.Inventory;
import io.orrery.mca.McaComponent;
import io.orrery.mca.Settings;
import io.orrery.mca.ValueType;
import io.orrery.mca.Variable;
import io.orrery.pmix.Pmix;
import io.orrery.selector.variables.Sources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.BundleCapability;
import org.osgi.framework.wiring.BundleRevision;

/**
 * One version of a component, known from its manifest or from its service. It need not be loaded.
 */
public record Candidate(
        String framework,
        String name,
        int priority,
        List<String> variableNames,
        Precondition precondition,
        Bundle bundle) {
    /** Starts the location of a bundle that a hot swap has installed. */
    public static final String SWAPPED_IN = "orrery-swap:";

    /** Starts the location of a bundle from the component path. Its file follows. */
    static final String FROM_PATH = "orrery-path:";

    /** Returns the components that a bundle's manifest declares. */
    public static List<Candidate> declaredBy(Bundle bundle) {
        var candidates = new ArrayList<Candidate>();
        BundleRevision revision = bundle.adapt(BundleRevision.class);
        if (revision != null) {
            for (BundleCapability capability : revision.getDeclaredCapabilities(McaComponent.NAMESPACE)) {
                candidates.add(of(bundle, capability.getAttributes()::get));
            }
        }
        return candidates;
    }

    /** @param attributes those of {@link McaComponent}, by name */
    static Candidate of(Bundle bundle, Function<String, @Nullable Object> attributes) {
        return new Candidate(
                String.valueOf(attributes.apply("framework")),
                String.valueOf(attributes.apply("component")),
                number(attributes.apply("priority")),
                strings(attributes.apply("variables")),
                new Precondition(strings(attributes.apply("whenSet")), strings(attributes.apply("whenInstalled"))),
                bundle);
    }

    private static int number(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.intValue();
        }
        return value instanceof String text && text.matches("-?\\d{1,9}") ? Integer.parseInt(text) : 0;
    }

    private static List<String> strings(@Nullable Object value) {
        if (value instanceof String[] array) {
            return List.of(array);
        }
        if (value instanceof Collection<?> items) {
            var strings = new ArrayList<String>();
            for (Object item : items) {
                strings.add(String.valueOf(item));
            }
            return strings;
        }
        return value == null ? List.of() : Sources.split(value.toString(), ",");
    }

    /** Returns the variables that every component has: its priority and its version. */
    public List<Variable<?>> standardVariables() {
        return List.of(
                priorityVariable(),
                versionPart("major", version().getMajor()),
                versionPart("minor", version().getMinor()),
                versionPart("release", version().getMicro()));
    }

    private Variable<Integer> versionPart(String part, int value) {
        return Variable.of(
                        framework + "_" + name + "_" + part + "_version",
                        ValueType.INT,
                        value,
                        "Part of the component's version")
                .inScope(Variable.Scope.CONSTANT)
                .with(Variable.Flag.INTERNAL)
                .with(Variable.Flag.DEFAULT_ONLY);
    }

    /** Returns why it is of no use under these settings, if its manifest tells. */
    public Optional<String> obstacle(Settings settings) {
        return precondition.obstacle(framework + "_" + name, settings);
    }

    /** Returns whether it runs in ranks, and not in daemons. */
    public boolean isForRanks() {
        return framework.equals(Pmix.FRAMEWORK.name());
    }

    public Version version() {
        return bundle.getVersion();
    }

    public Variable<Integer> priorityVariable() {
        return Variable.priority(framework, name, priority);
    }

    Inventory.Installed asInstalled(String apiVersion) {
        return new Inventory.Installed(framework, name, version().toString(), apiVersion, location());
    }

    /** Returns whether a bundle was installed into the running container. */
    public static boolean isSwappedIn(Bundle bundle) {
        return bundle.getLocation().startsWith(SWAPPED_IN);
    }

    /** Returns, for messages, what it is and where it came from. */
    public String describe() {
        return framework + " component " + name + " (" + bundle.getSymbolicName() + " " + version() + " from "
                + location() + ")";
    }

    String location() {
        return isSwappedIn(bundle)
                ? "a hot swap"
                : bundle.getLocation()
                        .replace(FROM_PATH, "")
                        .replace("reference:", "")
                        .replace("file:", "");
    }
}
