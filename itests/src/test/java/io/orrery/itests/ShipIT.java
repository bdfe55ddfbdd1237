package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Orrery as it reaches people: as a tarball, as a clone, and as Maven artifacts. */
class ShipIT extends ShellTest {
    private static final String WORLD = "size 2 ranks 1 programs 0 local 2\n";
    private static final String UNPACK =
            "mkdir 'an odd place'; tar xf $DISTRIBUTION/../orrery-*.[0-9].tar.gz --strip-components 1 -C 'an odd place'\n";

    /** Returns the oldest and the newest JDK here that Orrery runs on. */
    static List<String> jdks() throws IOException {
        var byFeature = new TreeMap<>(Map.of(Runtime.version().feature(), System.getProperty("java.home")));
        for (File home : Objects.requireNonNullElse(new File("/usr/lib/jvm").listFiles(), new File[0])) {
            if (new File(home, "bin/javac").exists()) {
                Matcher version = Pattern.compile("JAVA_VERSION=\"(\\d+)")
                        .matcher(read(home.toPath().resolve("release")));
                if (version.find() && Integer.parseInt(version.group(1)) >= 17) {
                    byFeature.putIfAbsent(Integer.valueOf(version.group(1)), home.getPath());
                }
            }
        }
        return Stream.of(
                        byFeature.firstEntry().getValue(), byFeature.lastEntry().getValue())
                .distinct()
                .toList();
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void theTarballRunsReadOnlyBehindALinkForAnotherUser(String jdk) throws Exception {
        Needs.root();
        Needs.programs("setpriv");
        Mpi.OPEN_MPI_4.build(this, "world.c");
        sh(UNPACK
                        + "chmod -R a+rX,a-w 'an odd place'; chmod 755 .; chmod 1777 tmp; ln -s 'an odd place/bin/orrery' link; ln -s 'an odd place' tree")
                .ok();
        environment.put("ORRERY_JAVA_HOME", jdk);

        Result result = sh("""
                setpriv --reuid nobody --regid nogroup --clear-groups env ORRERY_DVM=ship$$ sh -ec '
                    ./link run --oversubscribe -n 2 ./app
                    tree/compat/mpiexec -n 2 ./app
                    ./link dvm start --oversubscribe
                    trap "./link dvm stop" EXIT
                    ./link submit -n 2 ./app
                    ./link submit -n 2 ./link probe | grep -c "verified 2"'
                """);

        assertThat(result).isEqualTo(new Result(0, WORLD.repeat(3) + "2\n", ""));
    }

    @ParameterizedTest
    @MethodSource("jdks")
    void aStaleOrMissingArchiveCostsOnlyTime(String jdk) throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        environment.put("ORRERY_JAVA_HOME", jdk);
        assertThat(
                        sh(
                                UNPACK
                                        + "mv 'an odd place' o; o/libexec/make-client && o/libexec/make-archive && test -s o/lib/archive/classes.jsa"))
                .isEqualTo(new Result(0, "", ""));

        for (String damage : List.of(
                "true",
                "mv o moved; ln -s moved o",
                "touch -d yesterday o/bundles/orte-head-*",
                "chmod u+w o/lib/archive/*.jsa; truncate -s 1M o/lib/archive/*.jsa",
                "rm -r o/lib/archive")) {
            assertThat(
                            sh(
                                    damage
                                            + "; o/bin/orrery run --oversubscribe -n 2 ./app && o/bin/orrery-java io.orrery.launcher.Main --version >version"))
                    .as(damage)
                    .isEqualTo(new Result(0, WORLD, ""));
            assertThat(read(directory.resolve("version"))).hasLineCount(1);
        }
    }

    /** The tests' own build covers their JDK, so this takes the newest. */
    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void aCloneBuildsAndOtherProjectsUseItsArtifacts() throws Exception {
        Needs.programs("git");
        Assumptions.assumeTrue(Files.exists(Manual.ROOT.resolve(".git")), "needs a git checkout");
        Mpi.MPICH_4.build(this, "world.c");
        String home = System.getProperty("user.home");
        // Maven needs its user's mirror and proxy. What it installs goes to a repository of the test's own.
        System.getenv().forEach((name, value) -> {
            if (name.matches("(?i)MVNW_.*|MAVEN_OPTS|.*_proxy")) {
                environment.put(name, value);
            }
        });
        environment.putAll(Map.of(
                "JAVA_HOME",
                jdks().get(jdks().size() - 1),
                "MAVEN_USER_HOME",
                home + "/.m2",
                "MAVEN_ARGS",
                "-B -q -Dmaven.repo.local=" + directory + "/repository -Dmaven.repo.local.tail=" + home
                        + "/.m2/repository",
                "ORRERY_MCA_rmaps_base_oversubscribe",
                "1",
                "ORRERY_DVM",
                directory.getFileName().toString()));
        String commands = Manual.scripts(true).stream()
                .flatMap(String::lines)
                .filter(line -> !line.startsWith("./mvnw verify"))
                // Compiling tests that are not run would only take time.
                .map(line -> line.replace("-DskipTests", "-Dmaven.test.skip"))
                .distinct()
                .collect(Collectors.joining("\n"));

        String output = start("set -e; git -c safe.directory='*' clone -q file://" + Manual.ROOT
                        + " clone; cd clone; cp ../app .\n" + commands)
                .finish(Duration.ofMinutes(7))
                .ok();
        assertThat(output).contains(WORLD + WORLD, "rank 1 follows 0").containsPattern("(11\\d{3})\n\\1\n");

        write("outside/src/main/java/Embedder.java", """
                import io.orrery.api.*;
                import io.orrery.launcher.*;
                import java.time.Duration;
                public class Embedder { public static void main(String[] arguments) { %s } }
                """.formatted(
                        Manual.examples("docs/embedding.md", "java").get(0)));
        sh("cp $RESOURCES/embedder-pom.xml outside/pom.xml; cd clone; ./mvnw -f ../outside/pom.xml compile")
                .ok();
        for (String jdk : jdks()) {
            assertThat(sh(jdk
                                    + "/bin/java --enable-native-access=ALL-UNNAMED -cp outside/target/classes:$(cat outside/class-path) Embedder")
                            .ok())
                    .isEqualTo(WORLD);
        }
    }
}
