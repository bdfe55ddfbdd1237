package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.support.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** What a test needs of the machine. Without it the test is skipped, except in CI, where it fails. */
final class Needs {
    private Needs() {}

    static void that(boolean present, String what) {
        if (System.getenv("CI") != null) {
            assertThat(present).as("CI must have " + what).isTrue();
        }
        Assumptions.assumeTrue(present, "needs " + what);
    }

    static void programs(String... names) {
        for (String name : names) {
            that(Programs.find(name, System.getenv(), Path.of("/")).isPresent(), name);
        }
    }

    static void root() {
        that(System.getProperty("user.name").equals("root"), "root, to make namespaces");
    }

    /** Returns the root of another system, which .ci/run makes. */
    static Path system(String name) {
        Assumptions.assumeTrue(System.getProperty("os.arch").equals("amd64"), "needs x86-64");
        Path root = Path.of(System.getenv().getOrDefault("ORRERY_TEST_SYSTEMS", "/opt/orrery-test-systems"), name);
        that(Files.exists(root.resolve("complete")), root + ", as .ci/run makes it");
        return root;
    }

    /** Returns the prefix of an MPI from conda-forge, which is optional in CI too. */
    static Path conda(String name) {
        Path prefix = Path.of(System.getenv().getOrDefault("ORRERY_TEST_MPIS", "/opt/orrery-test-mpis"), name);
        Assumptions.assumeTrue(
                Files.isDirectory(prefix.resolve("lib")), "needs conda-forge's " + name + " in " + prefix);
        return prefix;
    }
}
