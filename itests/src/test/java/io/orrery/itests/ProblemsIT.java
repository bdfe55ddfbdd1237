package io.orrery.itests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.orrery.api.Dvm;
import io.orrery.api.DvmSpec;
import io.orrery.api.Hosts;
import io.orrery.api.Job;
import io.orrery.api.JobSpec;
import io.orrery.api.Program;
import io.orrery.base.Problem;
import io.orrery.base.ProblemException;
import io.orrery.launcher.EmbeddedOrrery;
import io.orrery.launcher.Standalone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The problems that a program meets have codes, and advice in its own terms. */
class ProblemsIT extends ShellTest {
    private static void assertProblem(Problem problem, Problem.Code code, String advice) {
        assertThat(problem.code()).as(problem.render()).isEqualTo(code);
        assertThat(problem.remedy()).contains(advice);
        assertThat(problem.render()).doesNotContainPattern(" --?[a-z]");
    }

    private static Problem thrownBy(Runnable call) {
        return catchThrowableOfType(ProblemException.class, call::run).problem();
    }

    private static Problem failureOf(Job job) {
        return job.result().join().failure().orElseThrow();
    }

    private JobSpec.Builder job(Program program) {
        return JobSpec.builder().program(program).directory(directory);
    }

    private JobSpec.Builder job(String... command) {
        return job(Program.of(command).withRanks(1));
    }

    @Test
    void refusalsAndFailuresHaveCodesAndNameNoOption() throws Exception {
        write("plain", "");
        JobSpec wide = job(Program.of("true").withRanks(9).withHosts(Hosts.of("localhost:2")))
                .build();
        try (EmbeddedOrrery orrery = Standalone.start()) {
            assertProblem(thrownBy(() -> orrery.plan(wide)), Problem.Code.DOES_NOT_FIT, "Program.withRanks(2)");
            assertProblem(thrownBy(() -> orrery.run(wide)), Problem.Code.DOES_NOT_FIT, "withOversubscription");
            assertProblem(
                    thrownBy(() -> orrery.start(DvmSpec.on(Hosts.of("a:b")))), Problem.Code.INVALID_SETTING, "a,b:4");

            Dvm dvm = orrery.start(DvmSpec.on(Hosts.of("localhost:2")));
            assertProblem(thrownBy(() -> dvm.submit(wide)), Problem.Code.DOES_NOT_FIT, "Hosts.of(\"NAME:N\")");
            assertProblem(
                    thrownBy(() -> dvm.submit(
                            job(Program.of("true").withHosts(Hosts.of("+n9"))).build())),
                    Problem.Code.UNKNOWN_HOST,
                    "");
            assertProblem(thrownBy(() -> dvm.submit(job("true").after(99).build())), Problem.Code.NO_SUCH_JOB, "");
            assertProblem(thrownBy(() -> dvm.remove("wireup:absent")), Problem.Code.COMPONENT_FAILED, "Dvm.components");

            Job failed = dvm.submit(job("false").build());
            assertProblem(failureOf(failed), Problem.Code.RANK_FAILED, "");
            assertProblem(
                    failureOf(dvm.submit(job("true").after(failed.id()).build())), Problem.Code.DEPENDENCY_FAILED, "");
            assertProblem(failureOf(dvm.submit(job("./absent").build())), Problem.Code.PROGRAM_NOT_FOUND, "");
            assertProblem(failureOf(dvm.submit(job("./plain").build())), Problem.Code.PROGRAM_NOT_EXECUTABLE, "chmod");
            assertProblem(
                    failureOf(dvm.submit(
                            job(Program.of("true").withDirectory("absent")).build())),
                    Problem.Code.BAD_DIRECTORY,
                    "Program.withDirectory");
            Job slow =
                    dvm.submit(job("sleep", "100").timeout(Duration.ofMillis(1)).build());
            assertProblem(failureOf(slow), Problem.Code.TIME_LIMIT, "JobSpec.Builder.timeout");
            Job cancelled = dvm.submit(job("sleep", "100").build());
            cancelled.cancel();
            assertProblem(failureOf(cancelled), Problem.Code.CANCELLED, "");

            var stored = new ArrayList<Problem>();
            dvm.events(0, event -> event.failure().ifPresent(stored::add));
            assertThat(stored).contains(failureOf(slow));

            dvm.close();
            assertProblem(thrownBy(() -> dvm.submit(job("true").build())), Problem.Code.DVM_CLOSED, "");
        }
    }

    @Test
    void commandsNameTheirOptionsAndKeepTheMarkFromTheRanks() throws Exception {
        startDvm("--host localhost:2");

        sh("orrery plan --host a:2 -n 9 true").failedWith(1, "use -n 2", "pass --oversubscribe");
        sh("orrery submit -n 9 true").failedWith(1, "use -n 2", "pass --oversubscribe");
        sh("orrery submit -n 1 --wdir absent true").failedWith(1, "name another with --wdir");
        sh("orrery component remove wireup:absent").failedWith(1, "orrery component list");
        assertThat(sh("orrery submit -n 1 env").ok()).doesNotContain("advise");
    }

    @Test
    void theManualListsEachCode() throws Exception {
        assertThat(read(Manual.ROOT.resolve("docs/problems.md")))
                .contains(Stream.of(Problem.Code.values())
                        .map(code -> "| `" + code + "` |")
                        .toList());
    }
}
