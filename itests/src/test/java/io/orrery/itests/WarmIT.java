package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code ORRERY_KEEP_WARM} on one machine. A rank's {@code ORRERY_DAEMON_PID} tells which run-time it had. */
class WarmIT extends ShellTest {
    private static final String DAEMON = "orrery run -n 1 printenv ORRERY_DAEMON_PID";

    @BeforeEach
    void keepWarm() {
        environment.put("ORRERY_KEEP_WARM", "600");
    }

    /** Each run-time has a directory with its pid in the name. */
    @AfterEach
    void endRunTimes() throws Exception {
        sh("ls tmp | awk -F- '$2 == \"felix\" { print $4 }' | xargs -r kill");
    }

    private long daemon(String prelude) throws Exception {
        return Long.parseLong(sh(prelude + " " + DAEMON).ok().strip());
    }

    @Test
    void eachJobSeesWhatAColdOneDoes() throws Exception {
        write("sub/hosts", "localhost slots=3\n");
        long first = daemon("");
        for (String script : List.of(
                "cd sub; f() { echo fn; }; export -f f; echo in | V=1 $DISTRIBUTION/compat/mpirun -n 1 --tag-output bash -c "
                        + "'f; cat; env | grep -vE \"^(ORRERY_(KEEP|JOB_NAME|DAEMON)|PMIX_|.*_transports=|.*orrery-)\" | sort'",
                "orrery run -n 1 sh -c 'exit 3' 2>&1 | sed 's/pid [0-9]*//'",
                "$DISTRIBUTION/compat/mpiexec -hostfile <(echo localhost:3) -l sh -c 'echo $ORRERY_JOB $PMI_SIZE' | sort",
                "orrery run -n 4 --hostfile sub/hosts true",
                "orrery run -n 1 --no-such-option true")) {
            assertThat(sh(script)).as(script).isEqualTo(sh("unset ORRERY_KEEP_WARM; " + script));
        }
        assertThat(daemon("")).isEqualTo(first);
    }

    @Test
    void aRunTimeServesOnlyCallersThatWouldHaveStartedItsLike() throws Exception {
        Needs.root();
        Needs.that(Runtime.getRuntime().availableProcessors() > 1, "two CPUs");
        // Identity is decided before Java starts, so a stand-in for Java can tell that another was wanted.
        write("java/release", "JAVA_VERSION=\"17\"\n");
        write(
                "java/bin/java",
                "#!/bin/sh\n[ -e $HOME/stub ] || exec " + System.getProperty("java.home")
                        + "/bin/java \"$@\"\necho 0\n");
        sh("chmod +x java/bin/java; mkdir -p other .orrery/components").ok();
        environment.put("ORRERY_JAVA_HOME", directory + "/java");
        long warm = daemon("");
        write("stub", "");

        for (String same :
                List.of("V=1 OMP_NUM_THREADS=2", "cd other;", "setsid -w", "nohup", "ORRERY_KEEP_WARM=' 599 '")) {
            assertThat(daemon(same)).as(same).isEqualTo(warm);
        }
        for (String other : List.of(
                "nice -n 1",
                "ionice -c 3",
                "chrt -b 0",
                "taskset -c $(grep -oP 'Cpus_allowed_list:\\s+\\K\\d+' /proc/self/status)",
                "umask 077;",
                "ulimit -n 500;",
                "ulimit -S -s 4096;",
                "ulimit -t 1000;",
                "choom -n 500 --",
                "setarch -R",
                "setpriv --groups 4242",
                "setpriv --regid 4242 --keep-groups",
                "setpriv --bounding-set -chown",
                "unshare --mount",
                "unshare --ipc",
                "unshare --uts",
                "unshare --cgroup",
                "unshare --net",
                "TMPDIR=$PWD/other",
                "PATH=$PATH:/opt",
                "CUDA_VISIBLE_DEVICES=1",
                "HWLOC_SYNTHETIC=pu:4",
                "SLURM_JOB_ID=7",
                "PBS_JOBID=7",
                "ORRERY_MCA_orte_daemon_cores=0",
                "ORRERY_JOB_NAME=outer",
                "ORRERY_KEEP_WARM=0")) {
            assertThat(daemon(other)).as(other).isZero();
        }
        for (String file : List.of(".orrery/components/new.jar", ".orrery/mca-params.conf")) {
            assertThat(daemon("touch " + file + ";")).as(file).isZero();
            assertThat(daemon("rm " + file + ";")).isEqualTo(warm);
        }
        assertThat(sh("orrery run --mca orte_daemon_cores 0 true").ok()).isEqualTo("0\n");
    }

    @Test
    void itHoldsNothingOfItsCallersAndLeavesInTime() throws Exception {
        // The pipe ends only when nobody has it any more.
        long pid = Long.parseLong(sh("mkdir work; cd work; echo | " + DAEMON + " 2>&1 5>&1 6>lock | cat")
                .ok()
                .strip());
        sh("cd work; : >input; " + DAEMON + " <input >output 2>errors 6>lock").ok();

        assertThat(sh("for p in %d $(pgrep -P %<d); do readlink /proc/$p/cwd /proc/$p/fd/*; done; true".formatted(pid))
                        .ok())
                .contains("/dev/null")
                .doesNotContain("/work\n", directory + "/work", ".out", ".err");
        assertThat(sh("ps -o sid= -p " + pid).ok().strip()).isEqualTo("" + pid);
        assertThat(daemon("rm -r tmp/orrery-s*;")).isEqualTo(pid);
        assertThat(daemon("ORRERY_KEEP_WARM=0.05")).isEqualTo(pid);
        awaitGone(List.of(pid));
    }

    @Test
    void runsAtOnceEachGetARunTimeAndNoneIsLostAsOneLeaves() throws Exception {
        long first = daemon("");
        List<String> pids = sh("""
                for me in a b c; do
                    orrery run -n 1 sh -c 'touch $0; until [ -e a -a -e b -a -e c ]; do sleep 0.02; done; echo $ORRERY_DAEMON_PID' $me &
                done; wait""").sortedLines();
        assertThat(pids).hasSize(3).doesNotHaveDuplicates().contains("" + first);

        // The caller is in the backlog when the run-time that it has called ends.
        sh("kill -STOP " + String.join(" ", pids)).ok();
        Running late = start("orrery run -n 1 sh -c 'echo ran >>count'");
        await(
                "it has called",
                () -> sh("ss -xlH | awk '/@orrery-warm/ && $3 > 0' | grep -q .").status() == 0
                        || !late.process().isAlive());
        sh("kill " + String.join(" ", pids) + "; kill -CONT " + String.join(" ", pids))
                .ok();
        late.finish().ok();
        awaitGone(pids.stream().map(Long::valueOf).toList());
        assertThat(read(directory.resolve("count"))).isEqualTo("ran\n");
    }

    @Test
    void signalsAndDeathsEndTheJobAsTheyDoAColdOne() throws Exception {
        String sleeper = "rm -f pid.*; exec orrery run -n 1 sh -c '" + SLEEP + "'";
        long pid = daemon("");
        Running interrupted = start(sleeper);
        List<Long> ranks = rankPids(1);
        assertThat(sh("orrery ps").ok()).contains("run-" + interrupted.process().pid());
        interrupted.signal("INT");
        assertThat(interrupted.finish().status()).isEqualTo(130);
        awaitGone(ranks);
        assertThat(daemon("rm pid.0;")).isEqualTo(pid);

        Running killed = start(sleeper);
        ranks = rankPids(1);
        killed.signal("KILL");
        awaitGone(List.of(ranks.get(0), pid));

        pid = daemon("rm pid.0;");
        Running bereft = start(sleeper);
        ranks = rankPids(1);
        sh("kill -KILL " + pid).ok();
        bereft.finish().failedWith(1, "the run-time that was kept warm has ended");
        awaitGone(ranks);
    }

    @Test
    void aBadValueIsRefused() throws Exception {
        for (String value : List.of("yes", "-5")) {
            sh("ORRERY_KEEP_WARM=" + value + " orrery run touch ran")
                    .failedWith(1, "ORRERY_KEEP_WARM", "'" + value + "'");
        }
        assertThat(directory.resolve("ran")).doesNotExist();
    }
}
