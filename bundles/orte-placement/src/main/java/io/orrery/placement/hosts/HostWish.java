package io.orrery.placement.hosts;

import java.util.List;

/**
 * The hosts that one program asks for.
 *
 * @param file the entries of its hostfile
 * @param option those of its {@code --host}, which filter the file if there is one
 */
public record HostWish(List<HostEntry> file, List<HostEntry> option) {
    public static final HostWish ANY = new HostWish(List.of(), List.of());
}
