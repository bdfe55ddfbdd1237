package io.orrery.launcher;

import io.orrery.daemon.Network;
import java.util.List;

/** What a process is for, and so which bundles it starts. A rank has no use for the head and the node. */
enum Profile {
    RANK("opal-rank-"),
    PROBE("opal-rank-", "orte-cli-"),
    DAEMON("orte-link-", "orte-node-"),
    /** The commands start orte-dvm when they need it, so that {@code orrery run} does not pay for it. */
    ALL("opal-rank-", "orte-cli-", "orte-head-", "orte-link-", "orte-node-");

    @SuppressWarnings("ImmutableEnumChecker") // List.of
    private final List<String> started;

    Profile(String... started) {
        this.started = List.of(started);
    }

    static Profile of(String[] arguments) {
        return switch (arguments.length == 0 ? "" : arguments[0]) {
            case "probe" -> PROBE;
            case Network.DAEMON_COMMAND -> DAEMON;
            default -> ALL;
        };
    }

    boolean starts(String jar) {
        for (String prefix : started) {
            if (jar.startsWith(prefix)) {
                return true;
            }
        }
        return jar.startsWith("org.apache.felix.scr-") || jar.startsWith("mca-");
    }

    /** Returns whether a site's jar may import from this one. */
    boolean exportsFrom(String jar) {
        return jar.startsWith("opal-") || (this != RANK && jar.startsWith("orte-"));
    }
}
