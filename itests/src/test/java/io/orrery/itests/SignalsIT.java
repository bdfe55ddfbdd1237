package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.linux.Signals;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals to the launcher, under each command that runs a job in the foreground. */
class SignalsIT extends ShellTest {
    private static final List<String> PASSED_ON =
            List.of("USR1", "USR2", "ALRM", "ABRT", "XCPU", "URG", "VTALRM", "PROF", "PWR", "WINCH");

    /** {@code libexec/orrery submit} is the client that needs no compiler. */
    static List<String> launchers() {
        return List.of(
                "orrery run", "$DISTRIBUTION/compat/mpiexec", "orrery submit", "$DISTRIBUTION/libexec/orrery submit");
    }

    /** Returns once the launcher has passed on the output of a rank that has set its traps. */
    private Running launch(String launcher, String options, String traps) throws Exception {
        if (launcher.endsWith("submit") && !environment.containsKey("ORRERY_DVM")) {
            startDvm("--host localhost:2");
        }
        write("rank", traps + "\necho $$ >new; mv new pid.0; while :; do sleep 0.05; done 2>/dev/null");
        Running job = start("ulimit -c 0; exec " + launcher + " -n 1 --output-proctable " + options + " bash rank");
        rankPids(1);
        await("the job runs", () -> (read(job.out()) + read(job.err())).contains("Process table"));
        return job;
    }

    private static boolean isStopped(long pid) throws IOException {
        return read(Path.of("/proc/" + pid + "/stat")).contains(") T ");
    }

    @ParameterizedTest
    @MethodSource("launchers")
    void theRanksGetWarningsStopWithTheLauncherAndEndWithSigquit(String launcher) throws Exception {
        Running job = launch(
                launcher,
                "--mca ess_base_forward_signals SIGWINCH",
                "for s in " + String.join(" ", PASSED_ON)
                        + "; do trap \"touch got.$s\" $s; done; trap 'touch got.TERM; exit' TERM");
        for (String signal : PASSED_ON) {
            // The launcher catches the rarer ones once it has read its settings, which a rank does not wait for.
            await("the rank gets SIG" + signal, () -> {
                if (isCaught(job.process().pid(), signal)) {
                    job.signal(signal);
                }
                return Files.exists(directory.resolve("got." + signal));
            });
        }

        long rank = rankPids(1).get(0);
        job.signal("TSTP");
        await("both stop", () -> isStopped(rank) && isStopped(job.process().pid()));
        job.signal("CONT");
        await("both go on", () -> !isStopped(rank) && !isStopped(job.process().pid()));

        job.signal("QUIT");
        Result result = job.finish();
        result.failedWith(131, "SIGQUIT");
        assertThat(result.out() + result.err()).doesNotContain("thread dump");
        assertThat(directory.resolve("got.TERM")).exists();
    }

    /** The C client blocks the signals that it reads, and the JVM has handlers. */
    private static boolean isCaught(long pid, String signal) throws IOException {
        return read(Path.of("/proc/" + pid + "/status"))
                .lines()
                .filter(line -> line.matches("Sig(Blk|Cgt):.*"))
                .anyMatch(line -> new BigInteger(line.substring(7).strip(), 16).testBit(Signals.parse(signal) - 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery run", "orrery submit"})
    void aSignalThatIsNotForwardedEndsTheJobAndSaysSo(String launcher) throws Exception {
        environment.put("OMPI_MCA_ess_base_forward_signals", "none");
        Running job = launch(launcher, "", "trap 'touch got' ALRM");

        job.signal("ALRM");

        job.finish().failedWith(142, "interrupted by signal 14");
        assertThat(directory.resolve("got")).doesNotExist();
    }

    @Test
    void aSignalThatEndsTheJobCannotBeForwarded() throws Exception {
        run("--forward-signals SIGTERM true").failedWith(1, "SIGTERM", "cannot be passed on");
    }
}
