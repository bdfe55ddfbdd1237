package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Unmodified programs on real libraries. A wire-up mistake most often shows as a world of one, with status 0. */
class MpiIT extends ShellTest {
    @BeforeEach
    void stayOnThisMachine() {
        environment.putAll(Map.of("OMPI_MCA_btl_tcp_if_include", "lo", "UCX_TLS", "self,sm"));
    }

    @ParameterizedTest
    @EnumSource
    void programsFormOneWorld(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        assertThat(run("-n 1 ./app : -n 3 ./app").ok()).isEqualTo("size 4 ranks 6 programs 3 local 4\n");
    }

    @Test
    void ranksAreGivenTheNodesHardware() throws Exception {
        Needs.programs("hwloc-calc");
        write("ask", """
                ask() { echo "$1" >&$PMI_FD; read -r reply <&$PMI_FD; }
                ask 'cmd=init pmi_version=1 pmi_subversion=1'
                ask cmd=get_my_kvsname
                space=${reply##*kvsname=}
                ask "cmd=get kvsname=${space%% *} key=PMI_hwloc_xmlfile"
                [[ $reply == *rc=0* ]] && hwloc-calc -i "${reply##*value=}" -N pu all || echo none
                ask cmd=finalize
                """);
        String two = " -n 2 bash ask";
        assertThat(run(two).ok()).isEqualTo(sh("hwloc-calc -N pu all").ok().repeat(2));
        for (String without : List.of("wireup_pmi_share_topology 0", "topo flat", "orte_tmpdir_base 'a b'")) {
            assertThat(sh("mkdir -p 'a b'; orrery run --mca " + without + two).ok())
                    .isEqualTo("none\nnone\n");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRankThatMisbehavesEndsTheJob(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");

        run("-n 3 ./app abort").failedWith(7, "rank 1", "aborted");
        run("-n 3 ./app leave").failedWith(1, "rank 1", "without finalizing");
        run("-n 2 ./app : -n 1 true").failedWith(1, "rank 2", "without joining");
    }

    @ParameterizedTest
    @EnumSource
    void aFailedJobLeavesNoSharedMemory(Mpi mpi) throws Exception {
        runCold();
        Needs.root();
        mpi.build(this, "world.c");
        // A /dev/shm of its own, since other tests run meanwhile.
        assertThat(
                        sh("unshare -m sh -c 'mount -t tmpfs none /dev/shm || exit; orrery run --oversubscribe -n 3 ./app abort >&2; echo $?; ls -A /dev/shm'")
                                .ok())
                .isEqualTo("7\n");
    }

    @ParameterizedTest
    @EnumSource
    void withoutItsProtocolAProgramDoesNotRunAlone(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        String needed = mpi.name().startsWith("OPEN") ? "pmix" : "pmi";
        Result result = run("-n 2 --mca wireup ^" + needed + " ./app");
        assertThat(result.status()).isNotZero();
        assertThat(result.out()).doesNotContain("size");
        assertThat(result.err()).contains("need the wireup component " + needed + ".");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void libpmix5ServesToo(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        assertThat(run("-n 2 --mca wireup_pmix_library " + Needs.conda("openmpi") + "/lib/libpmix.so.2 ./app")
                        .ok())
                .startsWith("size 2 ranks 1 ");
    }

    @Test
    void withoutLibpmixOpenMpiEndsWithTheRemedyAndOthersRun() throws Exception {
        environment.put("ORRERY_MCA_wireup_pmix_library", "libabsent.so");
        Mpi.OPEN_MPI_4.build(this, "world.c");
        Result result = run("-n 2 ./app");
        result.failedWith(1, "libabsent.so", "install libpmix");
        assertThat(result.out()).isEmpty();
        Mpi.MPICH_4.build(this, "world.c");
        assertThat(run("-n 2 ./app").ok()).startsWith("size 2 ranks 1 ");
    }

    @Test
    void aStrangerAtThePmixPortHarmsNothing() throws Exception {
        assertThat(
                        run("-n 1 --mca wireup_pmix_library libabsent.so bash -c 'for i in $(seq 30); do exec {fd}<>/dev/tcp/127.0.0.1/${PMIX_SERVER_URI4##*:}; done; head -c 9000 /dev/zero >&$fd; cat <&$fd; echo on'")
                                .ok())
                .isEqualTo("on\n");
    }

    @Test
    void openMpiRunsWithAPrivateTmp() throws Exception {
        Needs.root();
        Mpi.OPEN_MPI_4.build(this, "world.c");
        assertThat(run("-n 3 unshare -m sh -c 'mount -t tmpfs tmpfs /tmp && exec ./app'")
                        .ok())
                .isEqualTo("size 3 ranks 3 programs 0 local 3\n");
    }

    @Test
    void runsNestInAnyLauncher() throws Exception {
        Needs.programs("mpiexec.hydra");
        Mpi.OPEN_MPI_4.build(this, "world.c");
        for (String outer : List.of(
                "orrery run",
                "timeout 60 mpiexec.hydra -hosts 127.0.0.1",
                "timeout 60 mpirun.openmpi --allow-run-as-root --mca oob_tcp_if_include lo")) {
            assertThat(sh("mkfifo idle; " + outer + " -n 1 orrery run --oversubscribe -n 3 ./app <>idle")
                            .ok())
                    .as(outer)
                    .startsWith("size 3 ranks 3 ");
        }
    }

    @Test
    void mpi4py() throws Exception {
        Needs.that(sh("/usr/bin/python3 -c 'import mpi4py'").status() == 0, "python3-mpi4py");
        assertThat(
                        run("-n 3 /usr/bin/python3 -c 'from mpi4py.MPI import COMM_WORLD as w; print(w.size, w.allreduce(w.rank))'")
                                .ok())
                .isEqualTo("3 3\n".repeat(3));
    }

    @Test
    void slurmsPmi2Library() throws Exception {
        Needs.that(Files.exists(Path.of("/usr/include/slurm/pmi2.h")), "libpmi2-0-dev");
        sh("cc $RESOURCES/pmi2.c -lpmi2 -o app").ok();
        assertThat(run("-n 4 ./app").ok()).isEqualTo("size 4 sum 6 leader 0 mapping (vector,(0,1,4))\n".repeat(4));
    }
}
