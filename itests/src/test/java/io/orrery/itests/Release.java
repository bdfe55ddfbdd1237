package io.orrery.itests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.osgi.Builder;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Release 0.1.0, as releases/ keeps it: the declarations of its API, and programs that were written for it. */
final class Release {
    static final Path FOLDER = Manual.ROOT.resolve("releases/0.1.0");

    /** The annotations that the API and the programs use. Today's Orrery must stay out of their class path. */
    static final List<Path> ANNOTATIONS = Stream.of(
                    System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(jar -> jar.matches(".*/(jspecify|osgi.annotation|org.osgi.service.component.annotations)-[^/]*"))
            .map(Path::of)
            .toList();

    private Release() {}

    /** Compiles the release's API, and returns the folder of its classes. */
    static Path api(Path work) throws IOException {
        return compile(FOLDER.resolve("api"), List.of(), work.resolve("api"));
    }

    /** Builds the vendor's bundle against the release's API, from which bnd takes the versions that it imports. */
    static Path vendorBundle(Path api, String version) throws Exception {
        Path classes = compile(FOLDER.resolve("vendor"), List.of(api), api.resolveSibling("vendor"));
        Path jar = api.resolveSibling("fabric-" + version + ".jar");
        try (var builder = new Builder()) {
            for (Path entry : plusAnnotations(List.of(classes, api))) {
                builder.addClasspath(entry.toFile());
            }
            builder.setBundleSymbolicName("com.example.fabric");
            builder.setBundleVersion(version);
            builder.setPrivatePackage("com.example.fabric");
            builder.build().write(jar.toFile());
            assertThat(builder.getErrors()).isEmpty();
        }
        return jar;
    }

    static Path compile(Path sources, List<Path> classPath, Path classes) throws IOException {
        String path =
                plusAnnotations(classPath).stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
        var words = new ArrayList<>(List.of("-proc:none", "-source", "17", "-target", "17", "-cp", path));
        words.addAll(List.of("-d", classes.toString()));
        try (Stream<Path> files = Files.walk(sources)) {
            files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(words::add);
        }
        var messages = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, messages, messages, words.toArray(String[]::new));
        assertThat(status)
                .as("javac's status, after: %s", messages.toString(UTF_8))
                .isZero();
        return classes;
    }

    private static List<Path> plusAnnotations(List<Path> classPath) {
        return Stream.concat(classPath.stream(), ANNOTATIONS.stream()).toList();
    }
}
