package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Orrery on Debian's Java, glibc and hwloc for aarch64, under QEMU. The ranks are this machine's own programs. */
class Aarch64IT extends ShellTest {
    @Test
    void anMpiJobRuns() throws Exception {
        Needs.programs("qemu-aarch64-static");
        environment.put(
                "ORRERY_JAVA_HOME", Needs.system("aarch64").resolve("java").toString());
        Mpi.MPICH_4.build(this, "world.c");
        write("sub/rank", """
                ../app || exit
                [ $ORRERY_RANK = 0 ] || exit 0
                cat
                grep -om1 linux-aarch64/libjnidispatch /proc/$PPID/maps
                exit 3
                """);

        Result result = start("echo in | orrery run --oversubscribe -n 2 --wdir sub sh rank")
                .finish();

        result.failedWith(3, "rank 0");
        assertThat(result.out()).isEqualTo("size 2 ranks 1 programs 0 local 2\nin\nlinux-aarch64/libjnidispatch\n");
    }
}
