package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import aQute.bnd.osgi.Builder;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds bundles from the test classes with bnd, as a vendor's own build would. */
final class VendorJars {
    private VendorJars() {}

    static Path build(Path jar, Class<?> component, String version, String... instructions) throws Exception {
        try (var builder = new Builder()) {
            builder.addClasspath(new File("target/test-classes"));
            for (File bundle : Path.of(System.getProperty("distribution"), "bundles")
                    .toFile()
                    .listFiles()) {
                builder.addClasspath(bundle);
            }
            builder.setBundleSymbolicName(component.getPackageName());
            builder.setBundleVersion(version);
            builder.setPrivatePackage(component.getPackageName());

            for (int i = 0; i < instructions.length; i += 2) {
                builder.setProperty(instructions[i], instructions[i + 1]);
            }
            Files.createDirectories(jar.getParent());
            builder.build().write(jar.toFile());
            assertThat(builder.getErrors()).isEmpty();
            return jar;
        }
    }
}
