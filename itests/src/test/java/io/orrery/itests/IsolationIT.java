package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.ProblemException;
import io.orrery.itests.unruly.UnrulyWireup;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever one job of a virtual machine does or suffers, the others do not notice. */
class IsolationIT extends ShellTest {
    private static final String SUBMIT = "orrery submit --bind-to none -n 1 ";

    private void startDvmWithNeighbour(String options) throws Exception {
        startDvm("--host localhost:8 --log dvm.log " + options);
        sh(SUBMIT + "--detach sh -c '" + SLEEP + "'").ok();
        rankPids(1);
    }

    private void neighbourIsUnharmed() throws Exception {
        assertThat(sh(SUBMIT + "echo well").ok()).isEqualTo("well\n");
        assertThat(jobStates()).containsExactly("running");
    }

    private void installUnrulyWireup() throws Exception {
        VendorJars.build(directory.resolve("unruly.jar"), UnrulyWireup.class, "2.5");
        sh("orrery component install unruly.jar").ok();
    }

    @Test
    void aComponentThatThrowsFailsItsOwnJobAndIsNamed() throws Exception {
        startDvmWithNeighbour("");
        installUnrulyWireup();
        for (String call : List.of("open", "prepare", "ended", "close")) {
            sh(SUBMIT + "--mca wireup_unruly_fault throw:" + call + " true")
                    .failedWith(
                            1,
                            "wireup component unruly 2.5.0 failed in " + call,
                            "unruly in " + call,
                            "--mca wireup ^unruly");
            await(
                    "the trace is in the log",
                    () -> read(directory.resolve("dvm.log")).contains("AssertionError: unruly in " + call + "\n\tat "));
        }
        neighbourIsUnharmed();
    }

    /** A low limit on open files keeps Orrery off the boot class path, and Java then gives it another kind of logger. */
    @Test
    void theTraceIsLoggedFromThePlainClassPathToo() throws Exception {
        environment.put("ORRERY_DVM", directory.getFileName().toString());
        sh("ulimit -n 256; orrery dvm start --host localhost:1 --log dvm.log").ok();
        installUnrulyWireup();

        sh(SUBMIT + "--mca wireup_unruly_fault throw:open true").failedWith(1, "unruly in open");

        await(
                "the trace is in the log",
                () -> read(directory.resolve("dvm.log")).contains("AssertionError: unruly in open\n\tat "));
    }

    @Test
    void aComponentThatBlocksHoldsUpItsOwnJob() throws Exception {
        startDvmWithNeighbour("");
        installUnrulyWireup();
        sh(SUBMIT + "--timeout 1 --mca wireup_unruly_fault block:open true").failedWith(110, "still being checked");
        sh(SUBMIT + "--mca wireup_unruly_fault block:prepare true").failedWith(1, "unruly 2.5.0 failed in prepare");
        neighbourIsUnharmed();
    }

    @Test
    void aDeadMountHoldsUpOnlyTheJobsOnIt() throws Exception {
        Needs.that(
                Files.isWritable(Path.of("/dev/fuse")) && "root".equals(System.getProperty("user.name")),
                "root and /dev/fuse");
        startDvmWithNeighbour("");
        // A FUSE mount that nobody serves never answers, as a dead NFS server does not.
        Running mount = start(
                "mkdir dead; exec 9<>/dev/fuse; mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 dead dead && touch mounted && exec sleep 100");
        try {
            await("the mount", () -> Files.exists(directory.resolve("mounted")));
            var stuck = new ArrayList<Running>();
            for (String words : List.of(
                    "--wdir dead pwd",
                    "--wdir dead pwd",
                    "--wdir dead pwd",
                    "dead/app",
                    "--output-filename dead/out true",
                    "--report-events dead/log true")) {
                stuck.add(start(SUBMIT + "--timeout 2 " + words));
            }
            for (Running job : stuck) {
                job.finish().failedWith(110, "no rank has started");
            }
            neighbourIsUnharmed();
            String id = sh(SUBMIT + "--detach --wdir dead pwd").ok().strip();
            assertThat(sh("orrery kill " + id + "; orrery wait " + id).status()).isEqualTo(143);
            sh(SUBMIT + "--detach --wdir dead pwd && orrery dvm stop").ok();
        } finally {
            mount.process().destroyForcibly().waitFor();
            sh("umount -l dead");
        }
    }

    @Test
    void anEventLogThatNobodyReadsObeysTheTimeLimitAndSignals() throws Exception {
        sh("mkfifo events").ok();
        run("-n 1 --timeout 1 --report-events events true").failedWith(110, "event log", "nobody has opened it");

        Running waiting = start("exec orrery run -n 1 --display-map --report-events events true");
        await("the job is placed", () -> read(waiting.out()).contains("JOB MAP"));
        waiting.signal("TERM");
        waiting.finish().failedWith(143, "SIGTERM");

        Running late = start("exec orrery run -n 1 --display-map --report-events events true");
        await("the job is placed", () -> read(late.out()).contains("JOB MAP"));
        assertThat(sh("cat events").ok()).contains("\"accepted\"", "\"ended\"");
        late.finish().ok();
    }

    private static JobSpec.Builder job(String... command) {
        return JobSpec.builder().program(Program.of(command).withRanks(1));
    }

    @Test
    void forEverIsNoLimitAndSenselessSignalsAreRefused() {
        try (EmbeddedOrrery orrery = Standalone.start();
                Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:1")))) {
            Job running = dvm.submit(job("sleep", "100")
                    .timeout(ChronoUnit.FOREVER.getDuration())
                    .build());
            Job waiting = dvm.submit(job("true")
                    .timeout(Duration.ofSeconds(Long.MAX_VALUE / 1000))
                    .build());

            assertThatThrownBy(() -> waiting.signal(10))
                    .isInstanceOf(ProblemException.class)
                    .hasMessageContaining("job 2");
            assertThatThrownBy(() -> running.signal(1, 10))
                    .isInstanceOf(ProblemException.class)
                    .hasMessageContaining("rank 1");
            assertThatThrownBy(() -> running.signal(-2, 10)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> running.signal(999)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> running.cancel(0)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> running.listen(null)).isInstanceOf(NullPointerException.class);

            running.signal(0, 10);
            assertThat(running.result().join().status()).isEqualTo(128 + 10);
            assertThat(waiting.result().join().status()).isZero();
            running.signal(10);
        }
    }
}
