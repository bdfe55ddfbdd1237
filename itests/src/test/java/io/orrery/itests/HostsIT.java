package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orrery and the example workflow manager, in other people's containers. */
class HostsIT extends ShellTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final String HOSTS = ROOT + "/itests/target/hosts/";
    private static final String STUDY = ROOT + "/examples/workflow/target/workflow-*[0-9].jar";
    private static final String SUMMARY = "size 1 ranks 0 programs 0 local 1\nsize 2 ranks 1 programs 0 local 2\n";

    @BeforeEach
    void prepareFailsOnce() throws Exception {
        write("prepare", "#!/bin/sh\n[ $ORRERY_TASK.$ORRERY_ATTEMPT != 2.0 ] || exit 9");
        environment.put("ORRERY_DVM", directory.getFileName().toString());
        sh("chmod +x prepare").ok();
        environment.putAll(Map.of("JAVA_HOME", System.getProperty("java.home"), "OMPI_MCA_btl", "self,vader"));
    }

    private String host(String framework, int rounds, String ownBundles) throws Exception {
        return host(framework, "Host " + rounds + " " + ownBundles);
    }

    private String host(String framework, String main) throws Exception {
        return sh("rm -rf storage; $JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:SoftRefLRUPolicyMSPerMB=0 -cp "
                        + ROOT + "/itests/target/test-classes:$(ls " + framework + ") "
                        + "io.orrery.itests.host." + main
                        + " $(ls $DISTRIBUTION/lib/*.jar | grep -v 'launcher-\\|felix.framework') $DISTRIBUTION/bundles/org.apache.felix.scr-* -- "
                        + "$DISTRIBUTION/bundles/!(org.apache*) " + STUDY)
                .ok();
    }

    @Override
    List<String> wrapper() {
        return List.of("env", "BASHOPTS=extglob");
    }

    @Test
    void inEquinoxBesideTheHostsOwnJnaAndOnAResidentDvm() throws Exception {
        startDvm("--host localhost:4");
        Mpi.OPEN_MPI_4.build(this, "world.c");
        assertThat(host(HOSTS + "org.eclipse.osgi.jar", 1, HOSTS + "jna.jar"))
                .contains(
                        "JNA 5.13.0 has",
                        "JNA " + System.getProperty("jna.expected") + " has",
                        "exited with status 9",
                        "prepare: done",
                        "summary: done");
        assertThat(read(directory.resolve("summary.out"))).isEqualTo(SUMMARY);
    }

    @Test
    void aManagerThatIsUpdatedLeavesNoListenerAndRepeatsNoStep() throws Exception {
        write("prepare", "#!/bin/sh\necho $ORRERY_TASK >>prepared; until [ -e go ]; do sleep 0.01; done");
        write("app", "#!/bin/sh\necho $ORRERY_RANK");
        sh("chmod +x app").ok();

        assertThat(host("$DISTRIBUTION/lib/org.apache.felix.framework-*", "Update")
                        .lines())
                .containsExactly(
                        "old loader freed: true", "prepare: done", "small: done", "large: done", "summary: done");
        assertThat(read(directory.resolve("prepared")).lines()).containsExactlyInAnyOrder("1", "2", "3");
    }

    /** All that is left must be exactly what one start leaves, so a few restarts show a leak. {@code -Dhost.restarts=N} makes more. */
    @Test
    void restartsLeakNothing() throws Exception {
        Mpi.MPICH_4.build(this, "world.c");
        String felix = "$DISTRIBUTION/lib/org.apache.felix.framework-*";
        int restarts = Integer.getInteger("host.restarts", 8);
        List<String> many = host(felix, restarts, "").lines().toList();
        assertThat(many).filteredOn("summary: done"::equals).hasSize(restarts);
        Mpi.OPEN_MPI_4.build(this, "world.c");
        List<String> one = host(felix, 1, "").lines().toList();
        assertThat(many.subList(many.size() - 4, many.size()))
                .startsWith("threads []", "children 0", "loaders []")
                .isEqualTo(one.subList(one.size() - 4, one.size()));
    }

    @Test
    void inKarafFromTheKar() throws Exception {
        Needs.root();
        Assumptions.assumeTrue(Runtime.version().feature() < 23, "Karaf 4.4 does not start on this Java");
        Mpi.MPICH_4.build(this, "world.c");
        write("session", """
                set -e
                ip link set lo up
                tar xf %sapache-karaf.tar.gz; mv apache-karaf-* karaf
                sed -i '/^featuresBoot *=/,/^$/c featuresBoot = framework, log, system, feature, bundle, config, shell, kar, scr\\n' karaf/etc/org.apache.karaf.features.cfg
                echo karaf.delay.console=true >>karaf/etc/custom.properties
                # Karaf learns of commands in the background, its own too. An unknown word marks the end of an answer.
                enter() {
                    until
                        from=$(($(wc -c <console) + 1))
                        echo "$1"; echo "mark$from"
                        until tail -c +$from console | grep -aq "not found: .*mark$from"; do sleep 0.05; done
                        ! tail -c +$from console | grep -aq "not found: .*${1%%%% *}"
                    do sleep 0.1; done
                }
                : >console
                {
                    # A console that is still delayed takes the first line as the key that opens it.
                    echo
                    for line in "kar:install file:$(ls %s/features/target/*.kar)" 'feature:install orrery-slurm orrery-cray orrery-batch orrery-rank' \\
                        "bundle:install -s file:$(ls %s)" "study:run $PWD" orrery:jobs orrery:components 'orrery:select wireup'; do enter "$line"; done
                    echo 'system:shutdown -f'
                } | EXTRA_JAVA_OPTS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC' karaf/bin/karaf >>console 2>&1
                cat console
                """.formatted(HOSTS, ROOT, STUDY));
        assertThat(sh("timeout 280 unshare -n bash session || { cat console >&2; false; }")
                        .ok())
                .contains("summary: done")
                .containsPattern(directory.getFileName() + " +\\d+ +succeeded +2 +./app")
                .containsPattern("plm +alps")
                .containsPattern("pmix +s2")
                .containsPattern("wireup +pmi +priority 50, selected");
        assertThat(read(directory.resolve("summary.out"))).isEqualTo(SUMMARY);
    }
}
