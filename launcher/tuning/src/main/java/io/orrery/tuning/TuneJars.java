package io.orrery.tuning;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Rewrites Orrery's own jars in a distribution, and writes {@code lib/boot.zip}, which stands first on the boot class path.
 * Other projects' jars stay as they are.
 */
public final class TuneJars {
    private TuneJars() {}

    /** @param arguments the distribution's directory */
    public static void main(String[] arguments) throws IOException {
        Path lib = Path.of(arguments[0], "lib");
        var index = new ResourceIndex();
        var boot = new LinkedHashMap<String, byte[]>();
        for (Path directory : List.of(lib, lib.resolveSibling("bundles"))) {
            try (DirectoryStream<Path> jars = Files.newDirectoryStream(directory, "*.jar")) {
                for (Path jar : jars) {
                    Map<String, byte[]> entries = read(jar);
                    if (entries.containsKey("org/apache/felix/framework/Felix.class")) {
                        // Felix stays on the plain class path, where the bundles could not see OSGi's own API.
                        entries.keySet().removeIf(name -> !name.startsWith("org/osgi/"));
                        boot.putAll(entries);
                        continue;
                    }
                    index.add(lib.relativize(jar).toString(), entries.keySet());
                    if (entries.containsKey("io/orrery/")) {
                        Lambdas.replaceIn(entries);
                        write(jar, entries);
                    }
                }
            }
        }
        boot.putAll(index.toEntries());
        write(lib.resolve("boot.zip"), boot);
    }

    private static Map<String, byte[]> read(Path jar) throws IOException {
        var entries = new LinkedHashMap<String, byte[]>();
        try (var in = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(in.entries())) {
                entries.put(entry.getName(), in.getInputStream(entry).readAllBytes());
            }
        }
        return entries;
    }

    private static void write(Path jar, Map<String, byte[]> entries) throws IOException {
        try (var out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar)))) {
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                out.putNextEntry(new ZipEntry(entry.getKey()));
                out.write(entry.getValue());
            }
        }
    }
}
