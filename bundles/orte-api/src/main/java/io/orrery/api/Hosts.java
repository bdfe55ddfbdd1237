package io.orrery.api;

import static java.util.Objects.requireNonNull;

/**
 * Where something may run.
 *
 * @param list as for {@code --host}, such as {@code a:2,b:2}; empty for none
 * @param file as for {@code --hostfile}; empty for none
 */
public record Hosts(String list, String file) {
    /** Names no host, so the allocation or the virtual machine decides. */
    public static final Hosts ANY = new Hosts("", "");

    public Hosts {
        requireNonNull(list, "list");
        requireNonNull(file, "file");
    }

    public static Hosts of(String list) {
        return new Hosts(list, "");
    }

    /** Returns whether it names no host. */
    public boolean isAny() {
        return list.isEmpty() && file.isEmpty();
    }
}
