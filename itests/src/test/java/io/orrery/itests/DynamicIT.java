package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Spawning, the name service, and connect and accept, on one machine. */
class DynamicIT extends ShellTest {
    static final String PARENT = "parent: remote 2 size 4 sum 6";
    static final String CHILD = "child: remote 2 size 4 sum 6";
    private static final String OPTIONS = " --timeout 80 --mca btl_tcp_if_include lo ";

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH_5"})
    void spawnedRanksJoinTheirParents(Mpi mpi) throws Exception {
        mpi.build(this, "dynamic.c");
        assertThat(run(OPTIONS + "-n 2 ./app spawn middle").sortedLines())
                .containsExactly(CHILD, CHILD.replace("child", "middle"), PARENT, PARENT);
        assertThat(run(OPTIONS + "-n 2 ./app multiple").sortedLines())
                .containsExactly(
                        "child: remote 2 size 5 sum 10",
                        "parent: remote 3 size 5 sum 10",
                        "rank 0 got 'one;1'",
                        "rank 1 got 'two=2 b'",
                        "rank 2 got 'two=2 b'");
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5", "MPICH_5"})
    void separateLaunchersFindEachOtherThroughADvm(Mpi mpi) throws Exception {
        mpi.build(this, "dynamic.c");
        // With more transports, MPICH's own port names are too long for it.
        environment.putAll(Map.of("UCX_TLS", "tcp,self", "UCX_NET_DEVICES", "lo", "UCX_LOG_LEVEL", "error"));
        // Neither may wait for the other's slots.
        startDvm("--host localhost:2 --report-uri uri" + OPTIONS);
        String launcher = mpi == Mpi.MPICH_5
                ? "$DISTRIBUTION/compat/mpiexec -nameserver localhost:6392"
                : "env -u ORRERY_DVM $DISTRIBUTION/compat/mpirun --ompi-server file:uri";
        Running client = start(launcher + " -n 2 ./app call");
        assertThat(sh("orrery run --dvm $ORRERY_DVM --oversubscribe -n 2 ./app serve")
                        .ok())
                .isEqualTo("server: remote 2 size 4 sum 6\n");
        assertThat(client.finish().ok()).isEqualTo("client: remote 2 size 4 sum 6\n");
    }

    @Test
    void theUniverseHasNoSizeUnderMpiexecUnlessOneIsGiven() throws Exception {
        Mpi.MPICH_5.build(this, "spawner.c");
        assertThat(
                        sh("for size in '' '-usize 64' '-usize SYSTEM'; do $DISTRIBUTION/compat/mpiexec -hosts localhost:3 $size -n 1 ./app 0; done")
                                .ok())
                .isEqualTo("unset\n64\n3\n");
    }

    @Test
    void aSpawnThatFailsEndsTheJobWithTheReason() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "dynamic.c");
        assertThat(run(OPTIONS + "-n 1 ./app missing").err()).contains("a spawn failed", "no-such-program");
        run(OPTIONS + "-n 1 ./app spawn fail").failedWith(7, "exited with status 7");
        assertThat(sh("orrery run --host localhost:2 -n 1" + OPTIONS + "./app spawn child")
                        .err())
                .contains("a spawn failed", "--oversubscribe");
    }

    @Test
    void mpi4pySpawnsAndItsChildrenInheritTheOptions() throws Exception {
        Needs.that(sh("/usr/bin/python3 -c 'import mpi4py'").status() == 0, "python3-mpi4py");
        write(
                "child.py",
                "import os; from mpi4py import MPI; p = MPI.Comm.Get_parent(); print(os.environ['A']); p.gather(p.rank); p.Disconnect()");
        write(
                "parent.py",
                "from mpi4py import MPI; c = MPI.COMM_SELF.Spawn('/usr/bin/python3', ['child.py'], 2); print(c.gather(None, root=MPI.ROOT)); c.Disconnect()");
        assertThat(run(OPTIONS + "-n 1 -x A=a --tag-output /usr/bin/python3 parent.py")
                        .sortedLines())
                .containsExactly("[1,0]<stdout>:[0, 1]", "[2,0]<stdout>:a", "[2,1]<stdout>:a");
    }

    @Test
    void slurmsPmi2ClientSpawnsAndPublishes() throws Exception {
        Needs.that(Files.exists(Path.of("/usr/include/slurm/pmi2.h")), "libpmi2-0-dev");
        sh("cc $RESOURCES/pmi2-dynamic.c -lpmi2 -o app").ok();
        assertThat(run("-n 1 ./app 0").sortedLines())
                .containsExactly(
                        "0 of 3: a;b handed the port", "1 of 3: c d handed the port", "2 of 3: c d handed the port");
        String lenient = "-n 1 --mca orte_abort_on_non_zero_status 0 ";
        run(lenient + "./app 6").failedWith(6);
        Result separate = run(lenient + "--report-child-jobs-separately ./app 6");
        separate.ok();
        assertThat(separate.err()).contains("warning", "status 6");
    }
}
