package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Finding out where a job hangs, on several hosts. */
class StacksIT extends ClusterTest {
    private static final String DEADLOCK = """
            #include <mpi.h>
            static int rank;
            void wait_for_halo(void) { MPI_Recv(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }
            int main(void) {
                MPI_Init(0, 0);
                MPI_Comm_rank(MPI_COMM_WORLD, &rank);
                if (rank == 2) wait_for_halo();
                MPI_Barrier(MPI_COMM_WORLD);
            }
            """;

    /** A Java rank that waits in a method of its own. */
    static final class Sleeper {
        private Sleeper() {}

        public static void main(String[] arguments) throws InterruptedException {
            System.out.println("up");
            waitForNothing();
        }

        private static void waitForNothing() throws InterruptedException {
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    /** With a radix of 1 the daemons form a chain, in which each merges for the next. */
    @Test
    void aPlainRunShowsItsDeadlockAndGoesOn() throws Exception {
        write("app.c", DEADLOCK);
        sh("mpicc.openmpi -o app app.c $RESOURCES/idle.c").ok();
        Running run = start("exec $DISTRIBUTION/compat/mpirun --report-pid pid --mca routed_radix 1 --host n1,n2,n3:2"
                + " --mca btl tcp,self --mca btl_tcp_if_include eth0 sh -c './app; :'");
        await(
                "the deadlock shows",
                () -> sh("orrery ps --stacks run-$(<pid)").out().equals("""
                ranks 0-3 in main
                  rank 2 in wait_for_halo > MPI_Recv
                  ranks 0-1,3 in MPI_Barrier
                """));
        assertThat(sh("orrery ps; orrery ps --why $(<pid)").ok())
                .containsPattern("run-\\d+ +running +4 .*app")
                .contains("no rank waits in the wire-up")
                .doesNotContain("stopped");
        // Another user is hung up on, without a word.
        assertThat(
                        sh("setpriv --reuid 65534 /usr/bin/python3 -c 'import socket, sys; s = socket.socket(socket.AF_UNIX);"
                                        + " s.connect(\"\\0orrery-run-0-\" + sys.argv[1]); print(s.recv(1))' $(<pid)")
                                .ok())
                .isEqualTo("b''\n");
        sh("kill $(<pid)").ok();
        assertThat(run.finish().status()).isEqualTo(143);
        sh("orrery ps run-$(<pid)").failedWith(1, "no job run-");
    }

    @Test
    void aDvmShowsJavaFramesAndUsesGdbAtATimeLimit() throws Exception {
        startDvm("--host n1:2");
        Running java =
                start("orrery submit -n 1" + JavaRanks.java(Sleeper.class).replace("$", "\\$"));
        await("the JVM is up", () -> read(java.out()).equals("up\n"));
        // The second time, the JVM must make its socket again.
        await("it sleeps", () -> sh("orrery ps --stacks 1").ok().contains("Thread.sleep"));
        assertThat(sh("orrery ps --stacks --json 1")
                        .json()
                        .at("/stacks/0/frames/1")
                        .asText())
                .endsWith("Sleeper.waitForNothing");
        sh("orrery submit -n 1 --timeout 1 --get-stack-traces --mca orte_stack_tools gdb sleep 100")
                .failedWith(110, "the stacks are", "rank 0 in ");
        sh("orrery kill 1").ok();
        assertThat(java.finish().out()).isEqualTo("up\n");
    }
}
