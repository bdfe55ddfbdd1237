package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.linux.Signals;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On the real glibc 2.28, with the system calls that Linux 4.18 lacks refused, as on RHEL 8. */
class OldLinuxIT extends ShellTest {
    private Path prefix = Path.of("");

    /** Sets {@code $OLD}, which runs a command on the old system, and {@code $DOCKER}, which also forbids unshare. */
    @BeforeEach
    void buildTheOldSystem() throws Exception {
        Needs.root();
        Needs.programs("cc");
        prefix = Needs.system("old-linux");
        String enter = RESOURCES + "/old-linux " + prefix + " " + directory + "/old-kernel";
        sh("cc -static $RESOURCES/old-kernel.c -o old-kernel").ok();
        environment.putAll(Map.of("OLD", enter, "DOCKER", enter + " --no-unshare"));
    }

    private void startOldDvm(String system) throws Exception {
        environment.put("ORRERY_DVM", directory.getFileName().toString());
        sh(system + " orrery dvm start --host localhost:4").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"$OLD", "$DOCKER"})
    void aRankStartsAsOnANewSystem(String system) throws Exception {
        write("sub/report", """
                pwd
                umask
                grep -E '^(Sig(Blk|Ign)|Cpus_allowed):' /proc/self/status
                exec ls /proc/self/fd
                """);
        sh("cp " + prefix + "/bin/printenv sub/a=b").ok();
        String job = " orrery run --oversubscribe --merge-stderr-to-stdout --tag-output --wdir sub -n 2 " + prefix
                + "/bin/bash report : --wdir sub -n 1 " + prefix
                + "/bin/cat /proc/self/cmdline : --wdir sub -n 1 -x _=mine ./a=b _"
                + " 7</dev/null 900</dev/null";

        List<String> expected = sh("umask 027;" + job).sortedLines();
        assertThat(expected).anyMatch(line -> line.endsWith("/sub")).anyMatch(line -> line.endsWith("mine"));
        assertThat(sh("umask 027; " + system + job).sortedLines()).isEqualTo(expected);
    }

    @Test
    void mpichRunsAndAborts() throws Exception {
        Path sysroot = prefix.resolve("x86_64-conda-linux-gnu/sysroot");
        sh("cc --sysroot=%1$s -B%1$s/usr/lib64 -L%1$s/usr/lib64 $RESOURCES/world.c -I%2$s/include %2$s/lib/libmpi.so -Wl,-rpath,%2$s/lib,--allow-shlib-undefined -o app"
                        .formatted(sysroot, prefix))
                .ok();
        assertThat(sh("$OLD orrery run --oversubscribe -n 3 ./app").ok())
                .isEqualTo("size 3 ranks 3 programs 0 local 3\n");
        sh("$OLD orrery run --oversubscribe -n 3 ./app abort").failedWith(7, "rank 1", "aborted");
    }

    @Test
    void aDvmReportsEachEnding() throws Exception {
        startOldDvm("$OLD");
        String submit = "$OLD orrery submit ";
        assertThat(sh(submit + "-n 1 sh -c '/lib64/libc.so.6'").ok()).contains("version 2.28");
        sh(submit + "-n 3 sh -c '[ $ORRERY_RANK != 1 ] || exit 3; sleep 100'").failedWith(3, "rank 1", "status 3");
        sh(submit + "-n 3 sh -c '[ $ORRERY_RANK != 2 ] || kill -SEGV $$; sleep 100'")
                .failedWith(139, "rank 2", "SIGSEGV");
        sh(submit + "-n 1 --timeout 1 sleep 100").failedWith(110);
        write("script", "#!/no/such/shell\n");
        sh("chmod +x script; " + submit + "-n 1 ./script").failedWith(126, "its interpreter does not exist");
        assertThat(sh("echo in | " + submit + "-n 1 cat").ok()).isEqualTo("in\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void aSignalToTheLauncherEndsTheRanks(String signal) throws Exception {
        Running job = start("exec $OLD orrery run --oversubscribe -n 2 sh -c 'trap \"\" TERM; " + SLEEP + "'");
        List<Long> pids = rankPids(2);
        job.signal(signal);
        assertThat(job.finish().status()).isEqualTo(128 + Signals.parse(signal));
        awaitGone(pids);
    }

    @Test
    void oneThreadWaitsForAllRanks() throws Exception {
        runCold();
        Running job = start("exec $OLD orrery run --oversubscribe -n 200 sh -c 'echo x; exec sleep 100'");
        await("all have started", () -> read(job.out()).length() == 2 * 200);
        assertThat(sh("cat /proc/" + job.process().pid() + "/task/*/comm").sortedLines())
                .containsOnlyOnce("orrery-exits")
                .hasSizeLessThan(50);
        job.signal("TERM");
        job.finish().failedWith(143, "SIGTERM");
    }

    @Test
    void anotherOwnersZombieIsLeftAloneAndHidesNoRank() throws Exception {
        // The child is the process's from before Orrery, as a host's would be. It ends once a rank has started.
        write("rank", """
                : >started
                until grep -q ') Z ' /proc/$1/stat; do sleep 0.01; done
                case $ORRERY_RANK in
                0) echo $$ >new; mv new first ;;
                1) until [ -e first ] && [ ! -e /proc/$(cat first) ]; do sleep 0.01; done
                   grep -c ') Z ' /proc/$1/stat; exit 5 ;;
                esac
                """);
        Result result =
                sh("until [ -e started ]; do sleep 0.01; done & exec $OLD orrery run --oversubscribe -n 2 sh rank $!");
        result.failedWith(5, "rank 1");
        assertThat(result.out()).isEqualTo("1\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"$OLD", "$DOCKER"})
    void aDeadMountHoldsUpOnlyTheJobsOnIt(String system) throws Exception {
        Needs.that(Files.isWritable(Path.of("/dev/fuse")), "/dev/fuse");
        // A FUSE mount that nobody serves never answers.
        Running mount = start(
                "mkdir dead live; exec 9<>/dev/fuse; mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead dead && touch mounted && exec sleep 100");
        try {
            await("the mount", () -> Files.exists(directory.resolve("mounted")));
            startOldDvm(system);
            var stuck = new ArrayList<Running>();
            for (int job = 0; job < 3; job++) {
                stuck.add(start("orrery submit -n 1 --timeout 1 --wdir dead pwd"));
            }
            for (Running job : stuck) {
                job.finish().failedWith(110, "no rank has started");
            }
            assertThat(sh("orrery submit -n 1 --wdir live pwd").ok()).isEqualTo(directory + "/live\n");
            sh("orrery dvm stop").ok();
        } finally {
            mount.process().destroyForcibly().waitFor();
            sh("umount -l dead");
        }
    }
}
