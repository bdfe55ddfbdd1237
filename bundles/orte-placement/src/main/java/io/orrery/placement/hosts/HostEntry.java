package io.orrery.placement.hosts;

/**
 * One line of a hostfile, or one item of {@code --host}.
 *
 * @param name for an excluded or relative host, with its {@code ^} or {@code +}
 * @param slots 0 if no count is stated
 * @param maxSlots 0 for no limit
 * @param where the file and line, or the option, for messages
 */
public record HostEntry(String name, String user, int slots, int maxSlots, String where) {
    public boolean isExclusion() {
        return name.startsWith("^");
    }

    public boolean isRelative() {
        return name.startsWith("+");
    }
}
