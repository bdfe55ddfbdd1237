package io.orrery.tuning;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A jar index that stands first on the boot class path. OSGi's search for a service would otherwise make Java 17 open
 * every jar, which takes a tenth of a cold start. Later Javas ignore it. It lists no classes, since the JVM finds those
 * of the boot class path by itself, and no metadata, which is read from each jar.
 */
final class ResourceIndex {
    private final SortedMap<String, Set<String>> placesByJar = new TreeMap<>();

    /** @param jar its path from the index */
    void add(String jar, Set<String> entries) {
        // A jar with no line under it would not count as listed.
        var places = new TreeSet<>(Set.of("nothing"));
        for (String entry : entries) {
            if (!entry.endsWith("/") && !entry.endsWith(".class") && !entry.matches("(META|OSGI)-INF/.*")) {
                places.add(entry.contains("/") ? entry.substring(0, entry.lastIndexOf('/')) : entry);
            }
        }
        placesByJar.put(jar, places);
    }

    /** Returns the content of a jar that holds the index. */
    Map<String, byte[]> toEntries() {
        var text = new StringBuilder("JarIndex-Version: 1.0\n\n");
        placesByJar.forEach((jar, places) -> text.append(jar + "\n" + String.join("\n", places) + "\n\n"));
        return Map.of("META-INF/INDEX.LIST", text.toString().getBytes(UTF_8));
    }
}
