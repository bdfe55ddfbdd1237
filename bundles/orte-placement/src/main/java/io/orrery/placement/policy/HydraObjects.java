package io.orrery.placement.policy;

import io.orrery.ras.Allocation;
import io.orrery.topo.Level;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A value of Hydra's {@code -bind-to} or {@code -map-by}: so many objects of one kind.
 *
 * @param level the board, if devices are meant
 * @param device {@code gpu}, {@code pci}, or how the names of network cards begin; empty for a level
 * @param which the one device that is meant; empty for all
 */
public record HydraObjects(Level level, String device, String which, int count, String text) {
    static final HydraObjects NONE = new HydraObjects(Level.BOARD, "", "", 1, "");

    private static final Pattern FORM = Pattern.compile(
            "(?<kind>machine|board|numa|socket|package|core|hwthread|l[123][diu]?cache|(?<device>gpu|ib|eth|en|hfi)(?<which>\\d*))(:(?<count>\\d+))?|pci:(?<address>[\\da-f:.]+)");

    /** @throws IllegalArgumentException if its count is bad */
    public static Optional<HydraObjects> parse(String text) {
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!form.matches()) {
            return Optional.empty();
        }
        if (form.group("address") != null) {
            return Optional.of(new HydraObjects(Level.BOARD, "pci", form.group("address"), 1, text));
        }
        int count = form.group("count") == null ? 1 : Allocation.parseCount(form.group("count"));
        if (form.group("device") != null) {
            return Optional.of(new HydraObjects(Level.BOARD, form.group("device"), form.group("which"), count, text));
        }
        String object = form.group("kind")
                .replace("machine", "board")
                .replace("package", "socket")
                .replaceFirst("[diu]cache", "cache");
        return Optional.of(new HydraObjects(Keywords.level(object), "", "", count, text));
    }

    /** Returns whether Open MPI has no such value. */
    boolean isOnlyHydras() {
        return !text.strip().equalsIgnoreCase(level.keyword()) && !text.strip().equalsIgnoreCase("package");
    }

    @Override
    public String toString() {
        return text;
    }
}
