package io.orrery.api;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One version of a component that a job uses. */
public final class JobComponent {
    private final String framework;
    private final String name;
    private final String version;

    private JobComponent(String framework, String name, String version) {
        this.framework = requireNonNull(framework, "framework");
        this.name = requireNonNull(name, "name");
        this.version = requireNonNull(version, "version");
    }

    public static JobComponent of(String framework, String name, String version) {
        return new JobComponent(framework, name, version);
    }

    public String framework() {
        return framework;
    }

    public String name() {
        return name;
    }

    /** Returns the version of its bundle. */
    public String version() {
        return version;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JobComponent component
                && framework.equals(component.framework)
                && name.equals(component.name)
                && version.equals(component.version);
    }

    @Override
    public int hashCode() {
        return Objects.hash(framework, name, version);
    }

    /** Returns text such as {@code wireup:pmi 0.2.0}. */
    @Override
    public String toString() {
        return framework + ":" + name + " " + version;
    }
}
