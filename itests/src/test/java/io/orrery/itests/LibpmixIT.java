package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which libpmix serves Open MPI. */
class LibpmixIT extends ShellTest {
    private static final String WORLD = "size 2 ranks 1 programs 0 local 2\n";

    /** Runs a script as on a system whose own libpmix is this file. */
    private Result withSystemLibpmix(String file, String script) throws Exception {
        Needs.root();
        write("inside", "mount --bind " + file + " /usr/lib/$(uname -m)-linux-gnu/libpmix.so.2 && " + script);
        return sh("unshare --mount sh inside");
    }

    /** A stand-in for libpmix 3, which Debian 12 lacks. A later libpmix that called its function would abort. */
    private void buildOldLibpmix() throws Exception {
        write("old.c", """
                #include <stdlib.h>
                const char *PMIx_Get_version(void) { return "3.2.3"; }
                int pmix_rte_init(void) { abort(); }
                """);
        sh("cc -shared -fPIC -Wl,-soname,libpmix.so.2 old.c -o old.so").ok();
    }

    @ParameterizedTest
    @EnumSource(names = {"OPEN_MPI_4", "OPEN_MPI_5"})
    void libpmix6Serves(Mpi mpi) throws Exception {
        mpi.build(this, "world.c");
        assertThat(run("-n 2 --mca wireup_pmix_library " + Needs.conda("libpmix") + "/lib/libpmix.so.2 ./app")
                        .ok())
                .isEqualTo(WORLD);
    }

    @Test
    void theSystemsServesFromTheLauncherOfOneJob() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        runCold();
        write("rank", "./app >/dev/null && grep -om1 libpmix.so /proc/$ORRERY_DAEMON_PID/maps; echo $?");

        assertThat(run("-n 1 sh rank").ok()).isEqualTo("libpmix.so\n0\n");
        assertThat(run("-n 1 --mca wireup_pmix_own_process 1 sh rank").ok()).isEqualTo("1\n");
    }

    @Test
    void ranksGetTheHardwareFromTheServerUnlessTheJobDirectsHwloc() throws Exception {
        Mpi.OPEN_MPI_5.build(this, "world.c");
        String sources =
                "-n 1 env HWLOC_COMPONENTS_VERBOSE=1 ./app 2>&1 | grep -oP 'Final list.*?: \\K[a-z]+' | sort -u";

        assertThat(run(sources).ok()).isEqualTo("xml\n");
        environment.put("HWLOC_HIDE_ERRORS", "1");
        assertThat(run(sources).ok()).isEqualTo("linux\n");
    }

    @Test
    void theProgramsOwnServesWhereTheSystemsIsTooOld() throws Exception {
        Mpi.OPEN_MPI_5.build(this, "world.c");
        buildOldLibpmix();
        assertThat(withSystemLibpmix("old.so", "orrery run --oversubscribe -n 2 ./app")
                        .ok())
                .isEqualTo(WORLD);
    }

    @Test
    void aWrapperMayLeadToItAndToWhatItNeeds() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        Needs.programs("patchelf");
        // A copy of the system's that needs libprivate.so.1, which only the wrapper's path has.
        sh("""
                mkdir own deps && : >empty && echo 'int nothing;' >private.c &&
                cc -shared -Wl,-soname,libprivate.so.1 private.c -o deps/libprivate.so.1 &&
                cp /usr/lib/$(uname -m)-linux-gnu/libpmix.so.2 own/ && patchelf --add-needed libprivate.so.1 own/libpmix.so.2
                """).ok();
        write("wrapper", "LD_LIBRARY_PATH=$PWD/own:$PWD/deps ./app; exit $?");
        assertThat(withSystemLibpmix("empty", "orrery run --oversubscribe -n 2 sh wrapper")
                        .ok())
                .isEqualTo(WORLD);
    }

    @Test
    void oneThatIsNamedAndTooOldIsRefusedWithItsVersion() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        buildOldLibpmix();
        run("-n 2 --mca wireup_pmix_library ./old.so ./app").failedWith(1, "old.so is 3.2.3", "libpmix 4.1 or later");
    }
}
