package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Ranks get the user's directory and environment, whatever those are like on their node. Each test host has its own /dev/shm. */
class SurroundingsIT extends ClusterTest {
    @Test
    void aDirectoryIsFoundThroughItsLinkOrElseByItsRealName() throws Exception {
        sh("""
            for host in head n1; do $CLUSTER exec $host sh -c "cd /dev/shm && mkdir -p disk.$host/sub && ln -s disk.$host work"; done
            ln -s $PWD /dev/shm/only-here""").ok();
        String where = " sh -c 'echo $(/bin/pwd -P) $PWD'";
        assertThat(sh("cd /dev/shm/work; orrery run --host head,n1" + where).sortedLines())
                .containsExactly("/dev/shm/disk.head /dev/shm/work", "/dev/shm/disk.n1 /dev/shm/work");
        assertThat(sh("cd /dev/shm/work; orrery run --host n1 --wdir sub" + where)
                        .ok())
                .isEqualTo("/dev/shm/disk.n1/sub /dev/shm/work/sub\n");
        assertThat(sh("cd /dev/shm/only-here; orrery run --host n1 printenv PWD")
                        .ok())
                .isEqualTo(directory + "\n");
        assertThat(sh("env PWD=/usr orrery run -n 1 /bin/pwd -P : -n 1 printenv PWD")
                        .sortedLines())
                .containsExactly(directory.toString(), directory.toString());
    }

    @Test
    void aTmpdirThatANodeLacksIsPassedOver() throws Exception {
        Mpi.OPEN_MPI_4.build(this, "world.c");
        sh("mkdir /dev/shm/job1").ok();
        assertThat(
                        sh("TMPDIR=/dev/shm/job1 orrery run --host head,n1 sh -c './app >/dev/null && echo $(hostname) ${TMPDIR-none}'")
                                .sortedLines())
                .containsExactly("head /dev/shm/job1", "n1 none");
        assertThat(sh("TMPDIR=$PWD/not/made orrery run -n 2 --oversubscribe sh -c './app >/dev/null && echo ran'")
                        .ok())
                .isEqualTo("ran\nran\n");
    }

    @Test
    void aReadOnlyTmpIsPassedOver() throws Exception {
        assertThat(sh("""
            unshare -m sh -c 'mount --bind /tmp /tmp && mount -o remount,bind,ro /tmp && cd / &&
                env -u TMPDIR orrery run -n 1 sh -c "ls -d /var/tmp/orrery-*-\\$ORRERY_DAEMON_PID-*"'""").ok()).startsWith("/var/tmp/orrery-");
    }

    @Test
    void onlyWhatIdentifiesAnOuterJobIsRemoved() throws Exception {
        String outer =
                "PMI_JOBID=outer PMI_SHARED_SECRET=outer PMIX_SERVER_URI21=outer PMIX_DSTORE_21_BASE_PATH=outer PALS_APINFO=outer ";
        String settings = "PMI_DEBUG=kept PMI_NO_FORK=kept PMIX_PREFIX=kept PMIX_DEBUG=kept PALS_TRANSFER=kept ";
        assertThat(sh(outer + settings + "orrery run --host n1 env | grep -E '=(outer|kept)$'")
                        .sortedLines())
                .containsExactlyInAnyOrder(settings.split(" "));
    }
}
