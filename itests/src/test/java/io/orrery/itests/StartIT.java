package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users set up for their ranks, or find in a container, does not keep Orrery's JVMs from starting. */
class StartIT extends ShellTest {
    private static final String WORLD = "size 2 ranks 1 programs 0 local 2\n";

    /** Runs what follows on a second node, which like ssh passes on no environment. */
    private static final String REMOTE = "--host second:2 --mca plm_rsh_agent 'sh agent' --mca oob_tcp_if_include lo ";

    private void writeAgent() throws Exception {
        write("agent", "shift; exec env -i PATH=/usr/bin:/bin TMPDIR=\"$TMPDIR\" sh -c \"$*\"\n");
    }

    /** Counts stand in for times: a class that is not in the archive is read and verified, or generated. */
    @Test
    void theHeadAndADaemonLoadNothingSlow() throws Exception {
        runCold();
        write("agent", "shift; ORRERY_JAVA_OPTIONS=-Xlog:class+load:file=$PWD/daemon exec sh -c \"$*\"\n");
        write(
                "fence",
                "for call in 'init pmi_version=1' barrier_in finalize; do echo cmd=$call >&3; read -r _ <&3; done");
        shUnseen("ORRERY_JAVA_OPTIONS=-Xlog:class+load:file=$PWD/head orrery run " + REMOTE
                        + "--host localhost bash fence")
                .ok();

        for (String log : List.of("head", "daemon")) {
            List<String> loaded = read(directory.resolve(log)).lines().toList();
            assertThat(loaded).as(log).hasSizeGreaterThan(1000);
            assertThat(loaded)
                    .as(log)
                    .filteredOn(line -> line.contains("source: ") && !line.contains("source: shared"))
                    .hasSizeLessThan(40);
            // The JDK's XML parser, a record's generated methods, the security providers, a lambda of our own, and
            // the search of all jars for loggers.
            assertThat(loaded)
                    .as(log)
                    .filteredOn(line -> line.matches(".*(xerces|ObjectMethods|javax\\.crypto\\.Mac"
                            + "|io\\.orrery\\S*\\$\\$Lambda|BootstrapLogger\\$DetectBackend).*"))
                    .isEmpty();
        }
        assertThat(read(directory.resolve("daemon"))).doesNotContain("io.orrery.head.", "io.orrery.cli.");
    }

    /** Makes own/NAME, which has none of what the JVM needs of it. */
    private void buildOwnLibrary(String name) throws Exception {
        Needs.programs("cc");
        sh("mkdir -p own; echo 'int old;' | cc -shared -xc - -o own/" + name).ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"libstdc++.so.6", "libgcc_s.so.1", "libz.so.1"})
    void anApplicationsOwnLibraryIsOnlyForItsRanks(String name) throws Exception {
        buildOwnLibrary(name);

        assertThat(sh("""
                export LD_LIBRARY_PATH=/nowhere:$PWD/own
                orrery run -n 1 sh -c 'echo $LD_LIBRARY_PATH ${LD_PRELOAD-none}'
                orrery run -n 1 orrery-java io.orrery.launcher.Main --version | wc -l
                """)).isEqualTo(new Result(0, "/nowhere:" + directory + "/own none\n1\n", ""));
    }

    @Test
    void aLibraryThatTheJvmCanUseIsLeftToIt() throws Exception {
        Needs.programs("cc");

        assertThat(sh("""
                mkdir own; cp $(cc -print-file-name=libm.so.6) own
                LD_LIBRARY_PATH=$PWD/own orrery run -n 1 sh -c 'grep -o "/.*/libm.so.6" /proc/$ORRERY_DAEMON_PID/maps' | uniq
                """).ok()).isEqualTo(directory + "/own/libm.so.6\n");
    }

    /** Each library is there under a new name, and needs another that only the path leads to. */
    @ParameterizedTest
    @ValueSource(strings = {"", REMOTE})
    void libpmixAndLibhwlocAreStillFoundThroughThePath(String where) throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        buildOwnLibrary("libstdc++.so.6");
        writeAgent();
        sh("""
                set -e; mkdir more; echo 'int more;' | cc -shared -xc - -o more/libmore.so
                cc -shared -xc /dev/null -Wl,--no-as-needed -Lmore -lmore -l:libpmix.so.2 -o own/libmypmix.so
                cc -shared -xc /dev/null -Wl,--no-as-needed -Lmore -lmore -l:libhwloc.so.15 -o own/libmyhwloc.so
                """).ok();
        environment.put("LD_LIBRARY_PATH", directory + "/own:" + directory + "/more");

        // The rank drops the path, since Open MPI's own plug-ins need a real libstdc++.
        assertThat(run(where + "--mca wireup_pmix_library libmypmix.so --mca topo hwloc"
                                + " --mca topo_hwloc_library libmyhwloc.so -n 2 env -u LD_LIBRARY_PATH ./app")
                        .ok())
                .isEqualTo(WORLD);
    }

    @Test
    void aPreloadedToolReachesTheRanksAndNoJvm() throws Exception {
        Needs.programs("cc");
        write("tool.c", """
                #include <stdio.h>
                #include <stdlib.h>
                #include <string.h>
                __attribute__((constructor)) static void start(int argc, char **argv) {
                    if (strstr(argv[0], "java")) abort();
                    if (!strstr(argv[0], "orrery") && strcmp(argv[0], "/bin/sh")) printf("in %s\\n", argv[0]);
                }
                """);

        assertThat(
                        sh(
                                "cc -shared -fPIC tool.c -o tool.so; LD_PRELOAD=$PWD/tool.so $DISTRIBUTION/compat/mpirun -n 1 true"))
                .isEqualTo(new Result(0, "in true\n", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery run", "bash $DISTRIBUTION/libexec/orrery run", "orrery run " + REMOTE})
    void anEnvironmentNearTheKernelsLimitArrivesWhole(String command) throws Exception {
        writeAgent();

        assertThat(sh("""
                ulimit -s 8192; exec 9</dev/null
                for i in {10..27}; do export BIG$i=$(printf %0100000d $i); done
                env | grep ^BIG | sort | cksum
                """ + command + " -n 1 env | grep ^BIG | sort | cksum")
                        .ok()
                        .lines())
                .hasSize(2)
                .satisfies(sums -> assertThat(sums.get(1)).isEqualTo(sums.get(0)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery run true", "orrery submit true", "orrery-java Main"})
    void aDeletedWorkingDirectoryIsNamed(String command) throws Exception {
        sh("mkdir gone; cd gone; rmdir ../gone; mkdir $HOME/gone; " + command)
                .failedWith(1, "working directory no longer exists", directory + "/gone has been deleted");
    }

    @ParameterizedTest
    @ValueSource(ints = {786_432, 2_000_000})
    void aLowLimitOnAddressSpaceIsEnoughForEachJvm(int kib) throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");

        assertThat(sh("set -e; ulimit -v " + kib + """

                orrery run --oversubscribe -n 2 ./app
                orrery run -n 1 sh -c 'ulimit -v'
                orrery run -n 1 orrery-java io.orrery.launcher.Main --version >/dev/null
                """)).isEqualTo(new Result(0, WORLD + kib + "\n", ""));
    }

    @Test
    void aLowLimitOnOpenFilesIsNotSpentOnTheBootClassPath() throws Exception {
        assertThat(sh("ulimit -n 128; orrery run -n 1 echo ran")).isEqualTo(new Result(0, "ran\n", ""));
    }

    @Test
    void aLimitThatNoJvmFitsInIsExplained() throws Exception {
        sh("ulimit -v 300000; orrery run true").failedWith(1, "address space", "300000 KiB", "ulimit -v");
    }

    @Test
    void aPidNamespaceNeedsNoProcOfItsOwn() throws Exception {
        Needs.root();

        assertThat(sh("MINE=1 unshare -pf --kill-child orrery run -n 1 printenv MINE <&-"))
                .isEqualTo(new Result(0, "1\n", ""));
    }

    @Test
    void aReadOnlyTmpAndAMissingTmpdirAreNoObstacle() throws Exception {
        Needs.root();
        Mpi.OPEN_MPI_4.build(this, "world.c");

        assertThat(sh("""
                TMPDIR=/no/such unshare -m sh -ec 'mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp; cd "$PWD"
                    orrery run --oversubscribe -n 2 ./app
                    orrery run -n 1 orrery-java io.orrery.launcher.Main --version >/dev/null'
                """)).isEqualTo(new Result(0, WORLD, ""));
    }

    @Test
    void aUserWithNoPasswdEntryLeavesNothingInTheWorkingDirectory() throws Exception {
        Needs.root();
        Needs.programs("setpriv");
        write("Joiner.java", """
                class Joiner { public static void main(String[] words) { io.orrery.launcher.Standalone.join().close(); } }
                """);

        assertThat(sh("""
                set -e; chmod 755 .; chmod 1777 tmp; mkdir -m 777 work; cp -a $DISTRIBUTION copy; cd work
                setpriv --reuid 54321 --regid 54321 --clear-groups env -u HOME \\
                    ../copy/bin/orrery run -n 1 ../copy/bin/orrery-java ../Joiner.java
                ls -A
                """)).isEqualTo(new Result(0, "", ""));
    }
}
