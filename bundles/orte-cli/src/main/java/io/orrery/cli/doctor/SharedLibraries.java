package io.orrery.cli.doctor;

import io.orrery.base.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the libraries that matter to a launch where the dynamic linker would. It loads none, since Cray's PMI may fork when it is loaded. */
final class SharedLibraries {

    static final String PMIX = "libpmix.so.2";

    private static final List<String> NAMES = List.of(
            "libhwloc.so.15",
            PMIX,
            "libpals.so.0",
            "libpmi.so.0",
            "libpmi2.so.0",
            "libfabric.so.1",
            "libcxi.so.1",
            "libmpi_cray.so.12",
            "libmpi.so.12",
            "libmpich.so.12",
            "libmpi.so.40");
    private static final Path ROOT = Path.of("/");

    private SharedLibraries() {}

    /** Returns each library's real file, whose name often has its version, or {@link MachineFacts#NONE}. */
    static Map<String, String> locate(Map<String, String> environment) {
        List<String> cached = linkerCache();
        var files = new LinkedHashMap<String, String>();
        for (String name : NAMES) {
            Stream<String> onPath = Stream.of(
                            environment.getOrDefault("LD_LIBRARY_PATH", "").split(":"))
                    .filter(directory -> directory.startsWith("/"))
                    .map(directory -> directory + "/" + name);
            files.put(
                    name,
                    Stream.concat(onPath, cached.stream().filter(file -> file.endsWith("/" + name)))
                            .flatMap(file -> realPath(file).stream())
                            .findFirst()
                            .orElse(MachineFacts.NONE));
        }
        return files;
    }

    /** In all its formats, the cache holds each library's path as a C string. */
    private static List<String> linkerCache() {
        try {
            return RawText.splitAtNul(Files.readAllBytes(Path.of("/etc/ld.so.cache"))).stream()
                    .filter(text -> text.startsWith("/"))
                    .toList();
        } catch (IOException none) {
            return List.of();
        }
    }

    private static Optional<String> realPath(String file) {
        try {
            return Optional.of(RawText.of(RawText.resolve(ROOT, file).toRealPath()));
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
