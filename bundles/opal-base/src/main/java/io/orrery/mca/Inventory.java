package io.orrery.mca;

import java.util.List;

/** Everything that is installed, each list ordered by framework and name. */
public record Inventory(List<Installed> components, List<Declared> variables) {
    /** A component, with the version and location of its bundle. */
    public record Installed(String framework, String name, String version, String apiVersion, String location) {}

    /** A variable and its owner. The component is {@code base} for a framework's own. */
    public record Declared(String framework, String component, Variable<?> variable) {}
}
